/** The packets of the native handshake and of the restart notice. All numbers are big-endian. */
@NullMarked
package io.tickwire.codec.handshake;

import org.jspecify.annotations.NullMarked;
