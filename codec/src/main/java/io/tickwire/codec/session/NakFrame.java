package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Ranges of missing blocks.
 *
 * <pre>
 * 0      1             2
 * | 0x03 | ranges (u8) | per range: first block (u24), blocks after it (u16) |
 * </pre>
 */
public final class NakFrame {
    static final int HEADER_BYTES = 2;
    private static final int RANGE_BYTES = 5;

    private NakFrame() {}

    /** Writes the header, for ranges that {@link #putRange} fills in. */
    public static int write(MutableDirectBuffer buffer, int offset, int rangeCount) {
        Numbers.put8(buffer, offset, Frames.NAK);
        Numbers.put8(buffer, offset + 1, rangeCount);
        return rangeOffset(offset, rangeCount);
    }

    public static void putRange(MutableDirectBuffer buffer, int offset, int index, long first, long last) {
        Numbers.put24(buffer, rangeOffset(offset, index), first);
        Numbers.put16(buffer, rangeOffset(offset, index) + 3, last - first);
    }

    public static int rangeCount(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 1);
    }

    public static long first(DirectBuffer buffer, int offset, int index, long expected) {
        return Numbers.wide24(buffer, rangeOffset(offset, index), expected);
    }

    public static int blockCount(DirectBuffer buffer, int offset, int index) {
        return Numbers.u16(buffer, rangeOffset(offset, index) + 3) + 1;
    }

    static int length(DirectBuffer buffer, int offset) {
        return rangeOffset(0, rangeCount(buffer, offset));
    }

    private static int rangeOffset(int offset, int index) {
        return offset + HEADER_BYTES + index * RANGE_BYTES;
    }
}
