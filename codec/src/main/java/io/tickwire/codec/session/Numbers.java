package io.tickwire.codec.session;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** Unsigned big-endian fields, and the widening of truncated sequence numbers. */
public final class Numbers {
    private Numbers() {}

    /** Returns the number nearest to {@code expected} whose low {@code bits} are {@code truncated}. */
    public static long widen(int truncated, int bits, long expected) {
        int shift = Long.SIZE - bits;
        return expected + ((truncated - expected) << shift >> shift);
    }

    static int u8(DirectBuffer buffer, int offset) {
        return Byte.toUnsignedInt(buffer.getByte(offset));
    }

    static int u16(DirectBuffer buffer, int offset) {
        return Short.toUnsignedInt(buffer.getShort(offset, BIG_ENDIAN));
    }

    static long u32(DirectBuffer buffer, int offset) {
        return Integer.toUnsignedLong(buffer.getInt(offset, BIG_ENDIAN));
    }

    static long wide16(DirectBuffer buffer, int offset, long expected) {
        return widen(u16(buffer, offset), 16, expected);
    }

    static long wide24(DirectBuffer buffer, int offset, long expected) {
        return widen(u8(buffer, offset) << 16 | u16(buffer, offset + 1), 24, expected);
    }

    static void put8(MutableDirectBuffer buffer, int offset, long value) {
        buffer.putByte(offset, (byte) value);
    }

    static void put16(MutableDirectBuffer buffer, int offset, long value) {
        buffer.putShort(offset, (short) value, BIG_ENDIAN);
    }

    static void put24(MutableDirectBuffer buffer, int offset, long value) {
        put8(buffer, offset, value >> 16);
        put16(buffer, offset + 1, value);
    }

    /** Writes a quantity, saturating where a sequence number would wrap. */
    static void putSaturated32(MutableDirectBuffer buffer, int offset, long value) {
        buffer.putInt(offset, (int) Math.min(value, 0xFFFF_FFFFL), BIG_ENDIAN);
    }
}
