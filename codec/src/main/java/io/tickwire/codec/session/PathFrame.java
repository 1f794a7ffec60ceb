package io.tickwire.codec.session;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A challenge to a new address, or the response that proves the peer is there.
 *
 * <pre>
 * 0              1             9
 * | 0x09 or 0x0A | nonce (u64) |
 * </pre>
 */
public final class PathFrame {
    public static final int BYTES = 9;

    private PathFrame() {}

    public static int write(MutableDirectBuffer buffer, int offset, int type, long nonce) {
        Numbers.put8(buffer, offset, type);
        buffer.putLong(offset + 1, nonce, BIG_ENDIAN);
        return offset + BYTES;
    }

    public static long nonce(DirectBuffer buffer, int offset) {
        return buffer.getLong(offset + 1, BIG_ENDIAN);
    }
}
