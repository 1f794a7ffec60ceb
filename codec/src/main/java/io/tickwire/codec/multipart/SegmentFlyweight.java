package io.tickwire.codec.multipart;

import static java.nio.ByteOrder.BIG_ENDIAN;

/**
 * A piece of a payload. The last may be shorter but states the same segment size, so any segment can be placed
 * whichever comes first. An empty payload is one segment with no bytes.
 *
 * <pre>
 * 0        6              8                    12                 16      byte offset, big-endian
 * | header | number (u16) | segment size (i32) | total size (i32) | bytes |
 * </pre>
 */
public final class SegmentFlyweight extends MultipartFlyweight {
    public static final int MAX_SEGMENTS = 65_535;
    public static final int MAX_SEGMENT_BYTES = 32_000;
    public static final int BYTES_OFFSET = 16;

    private static final int NUMBER_OFFSET = 6;
    private static final int SEGMENT_BYTES_OFFSET = 8;
    private static final int TOTAL_BYTES_OFFSET = 12;

    /** Returns how many segments a payload takes. */
    public static long count(long totalBytes, int segmentBytes) {
        return Math.max(1, (totalBytes + segmentBytes - 1) / segmentBytes);
    }

    /** Returns how many bytes one segment of a payload holds. */
    public static int length(int number, int totalBytes, int segmentBytes) {
        return Math.min(segmentBytes, totalBytes - number * segmentBytes);
    }

    @Override
    public boolean isValid() {
        if (!super.isValid() || length() < 0) {
            return false;
        }
        if (segmentBytes() < 1 || segmentBytes() > MAX_SEGMENT_BYTES || totalBytes() < 0) {
            return false;
        }
        long count = count(totalBytes(), segmentBytes());
        return count <= MAX_SEGMENTS && number() < count && length() == length(number(), totalBytes(), segmentBytes());
    }

    public int number() {
        return u16(NUMBER_OFFSET);
    }

    public int segmentBytes() {
        return packet.getInt(SEGMENT_BYTES_OFFSET, BIG_ENDIAN);
    }

    public int totalBytes() {
        return packet.getInt(TOTAL_BYTES_OFFSET, BIG_ENDIAN);
    }

    /** Returns the number of bytes that this segment holds. */
    public int length() {
        return packet.capacity() - BYTES_OFFSET;
    }

    /** Writes all but the bytes, which belong at {@link #BYTES_OFFSET}, and returns the length of the packet. */
    public int put(int type, int id, int number, int segmentBytes, int totalBytes) {
        putHeader(type, id, SEGMENT);
        packet.putShort(NUMBER_OFFSET, (short) number, BIG_ENDIAN);
        packet.putInt(SEGMENT_BYTES_OFFSET, segmentBytes, BIG_ENDIAN);
        packet.putInt(TOTAL_BYTES_OFFSET, totalBytes, BIG_ENDIAN);
        return BYTES_OFFSET + length(number, totalBytes, segmentBytes);
    }
}
