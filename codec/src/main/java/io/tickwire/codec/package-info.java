/** Flyweights over Agrona buffers, a package per wire format. They hold no protocol state and do no I/O. */
@NullMarked
package io.tickwire.codec;

import org.jspecify.annotations.NullMarked;
