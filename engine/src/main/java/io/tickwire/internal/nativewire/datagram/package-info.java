/** One native datagram: its size, the frames put into it, its seal, and the record of it until its fate is known. */
@NullMarked
package io.tickwire.internal.nativewire.datagram;

import org.jspecify.annotations.NullMarked;
