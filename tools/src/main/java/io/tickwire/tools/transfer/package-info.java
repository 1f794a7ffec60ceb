/** The send command, and the side of serve that stores its files. */
@NullMarked
package io.tickwire.tools.transfer;

import org.jspecify.annotations.NullMarked;
