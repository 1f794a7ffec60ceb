package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Whole messages back to back, each behind its length.
 *
 * <pre>
 * | length (u8, below 128) | bytes |   or   | 0x8000 + length (u16) | bytes |
 * </pre>
 */
public final class PackedMessages {
    public static final int MAX_PREFIX_BYTES = 2;
    private static final int MAX_SHORT_LENGTH = 0x7F;
    private static final int LONG_MARK = 0x8000;

    private PackedMessages() {}

    public static int prefixBytes(int length) {
        return length <= MAX_SHORT_LENGTH ? 1 : MAX_PREFIX_BYTES;
    }

    /** Writes a message's length and returns the offset of its bytes. */
    public static int writePrefix(MutableDirectBuffer buffer, int offset, int length) {
        if (length <= MAX_SHORT_LENGTH) {
            Numbers.put8(buffer, offset, length);
        } else {
            Numbers.put16(buffer, offset, LONG_MARK | length);
        }
        return offset + prefixBytes(length);
    }

    public static int length(DirectBuffer buffer, int offset) {
        byte first = buffer.getByte(offset);
        return first >= 0 ? first : Numbers.u16(buffer, offset) & ~LONG_MARK;
    }

    /** Tells whether the bytes are one or more whole messages, none too large and each with its shortest prefix. */
    public static boolean areWellFormed(DirectBuffer buffer, int offset, int end, int maxMessageBytes) {
        int position = offset;
        while (position < end) {
            int prefixBytes = buffer.getByte(position) >= 0 ? 1 : MAX_PREFIX_BYTES;
            if (position + prefixBytes > end) {
                return false;
            }
            int length = length(buffer, position);
            if (length > maxMessageBytes || prefixBytes != prefixBytes(length)) {
                return false;
            }
            position += prefixBytes + length;
        }
        return position == end && offset < end;
    }
}
