/** The native handshake: from a first hello to an {@link io.tickwire.internal.handshake.Agreement}. */
@NullMarked
package io.tickwire.internal.handshake;

import org.jspecify.annotations.NullMarked;
