/**
 * The datagrams of an open native connection: a header, frames and a tag, all big-endian. The flyweights are stateless:
 * each method takes the buffer and the frame's offset, and each {@code write} returns the offset after the frame.
 */
@NullMarked
package io.tickwire.codec.session;

import org.jspecify.annotations.NullMarked;
