package io.tickwire.tools.fuzz;

import io.tickwire.codec.handshake.Fields;
import java.nio.ByteBuffer;

/** A fuzzer's input, read from the front. Past its end there are zeros. */
final class Tape {
    private final ByteBuffer bytes;

    Tape(byte[] input) {
        bytes = ByteBuffer.wrap(input);
    }

    boolean hasMore() {
        return bytes.hasRemaining();
    }

    int u8() {
        return hasMore() ? Byte.toUnsignedInt(bytes.get()) : 0;
    }

    int u16() {
        return u8() << Byte.SIZE | u8();
    }

    /** Reads a length byte, then as many of those bytes as are left. */
    byte[] chunk() {
        int length = u8();
        return Fields.take(bytes, Math.min(length, bytes.remaining()));
    }

    byte[] rest() {
        return Fields.take(bytes, bytes.remaining());
    }
}
