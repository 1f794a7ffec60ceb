/** The load generator: clients that send on a schedule, and check and time every answer. */
@NullMarked
package io.tickwire.tools.load;

import org.jspecify.annotations.NullMarked;
