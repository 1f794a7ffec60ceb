/** The commands for unconnected messages and discovery. */
@NullMarked
package io.tickwire.tools.unconnected;

import org.jspecify.annotations.NullMarked;
