package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Consecutive blocks of one channel that will never come. The channel goes on right after them.
 *
 * <pre>
 * 0      1              2                   5                              7                        8
 * | 0x04 | channel (u8) | first block (u24) | first channel sequence (u16) | blocks after it (u8) |
 * </pre>
 */
public final class DropFrame {
    public static final int BYTES = 8;
    public static final int MAX_BLOCKS = 256;

    private DropFrame() {}

    public static int write(
            MutableDirectBuffer buffer, int offset, int channel, long first, long channelSequence, int blockCount) {
        Numbers.put8(buffer, offset, Frames.DROP);
        Numbers.put8(buffer, offset + 1, channel);
        Numbers.put24(buffer, offset + 2, first);
        Numbers.put16(buffer, offset + 5, channelSequence);
        Numbers.put8(buffer, offset + 7, blockCount - 1);
        return offset + BYTES;
    }

    public static int channel(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 1);
    }

    public static long first(DirectBuffer buffer, int offset, long expected) {
        return Numbers.wide24(buffer, offset + 2, expected);
    }

    public static long channelSequence(DirectBuffer buffer, int offset, long expected) {
        return Numbers.wide16(buffer, offset + 5, expected);
    }

    public static int blockCount(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 7) + 1;
    }
}
