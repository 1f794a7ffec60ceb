package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The channel sequence below which the peer may send.
 *
 * <pre>
 * 0      1              2             5
 * | 0x05 | channel (u8) | limit (u24) |
 * </pre>
 */
public final class CreditFrame {
    public static final int BYTES = 5;

    private CreditFrame() {}

    public static int write(MutableDirectBuffer buffer, int offset, int channel, long limit) {
        Numbers.put8(buffer, offset, Frames.CREDIT);
        Numbers.put8(buffer, offset + 1, channel);
        Numbers.put24(buffer, offset + 2, limit);
        return offset + BYTES;
    }

    public static int channel(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 1);
    }

    public static long limit(DirectBuffer buffer, int offset, long expected) {
        return Numbers.wide24(buffer, offset + 2, expected);
    }
}
