package io.tickwire.codec.udt;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A list of lost packets, from offset 16. Each entry is one word or two.
 *
 * <pre>
 * | 0, sequence (31 bits) |        | 1, first (31 bits) | 0, last (31 bits) |
 * </pre>
 */
public final class UdtNak {
    public static final int MAX_ENTRY_BYTES = 8;

    private static final int RANGE = 1 << 31;

    private UdtNak() {}

    /** Writes the header and returns the offset of the first entry. */
    public static int begin(MutableDirectBuffer buffer, int destination) {
        return UdtHeader.writeControl(buffer, UdtHeader.NAK, 0, destination);
    }

    public static int append(MutableDirectBuffer buffer, int offset, long first, long last) {
        int position = first == last ? offset : UdtHeader.putWord(buffer, offset, RANGE | UdtHeader.narrow(first));
        return UdtHeader.putWord(buffer, position, UdtHeader.narrow(last));
    }

    /** Tells whether the list has an entry, and ends where one does. */
    public static boolean isWellFormed(DirectBuffer buffer, int length) {
        int offset = UdtHeader.BYTES;
        while (offset + Integer.BYTES <= length) {
            offset = next(buffer, offset);
        }
        return offset == length && length > UdtHeader.BYTES;
    }

    public static long first(DirectBuffer buffer, int offset, long expected) {
        return UdtHeader.widen(buffer.getInt(offset, BIG_ENDIAN), expected);
    }

    public static long last(DirectBuffer buffer, int offset, long expected) {
        return first(buffer, next(buffer, offset) - Integer.BYTES, expected);
    }

    public static int next(DirectBuffer buffer, int offset) {
        return offset + (buffer.getByte(offset) < 0 ? MAX_ENTRY_BYTES : Integer.BYTES);
    }
}
