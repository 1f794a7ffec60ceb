/** The command that runs a gateway. */
@NullMarked
package io.tickwire.tools.gateway;

import org.jspecify.annotations.NullMarked;
