/** The portable socket path, on {@code DatagramChannel}. */
@NullMarked
package io.tickwire.internal.socket.portable;

import org.jspecify.annotations.NullMarked;
