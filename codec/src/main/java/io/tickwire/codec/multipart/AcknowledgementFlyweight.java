package io.tickwire.codec.multipart;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.BitSet;

/**
 * What a receiver has, and how much more it can take. Every segment below {@code first} has arrived.
 *
 * <pre>
 * 0        6             8              12       byte offset, big-endian
 * | header | first (u16) | credit (i32) | bitset |   bit b of byte n, from the lowest: segment first + 8n + b arrived
 * </pre>
 */
public final class AcknowledgementFlyweight extends MultipartFlyweight {
    private static final int FIRST_OFFSET = 6;
    private static final int CREDIT_OFFSET = 8;
    private static final int BITSET_OFFSET = 12;

    /** Returns how many segments one packet of a given size can tell of. */
    public static int span(int packetBytes) {
        return (packetBytes - BITSET_OFFSET) * Byte.SIZE;
    }

    @Override
    public boolean isValid() {
        return super.isValid() && packet.capacity() >= BITSET_OFFSET && creditBytes() >= 0;
    }

    public int first() {
        return u16(FIRST_OFFSET);
    }

    /** Returns how many unacknowledged bytes the sender may have on their way. */
    public int creditBytes() {
        return packet.getInt(CREDIT_OFFSET, BIG_ENDIAN);
    }

    /** Returns the lowest segment from {@code from} up that is said to have arrived, or -1. */
    public int nextArrived(int from) {
        int first = first();
        if (from < first) {
            return from;
        }
        int span = span(packet.capacity());
        for (int bit = from - first; bit < span; bit = (bit | 7) + 1) {
            int bits = u8(BITSET_OFFSET + (bit >> 3)) >> (bit & 7);
            if (bits != 0) {
                return first + bit + Integer.numberOfTrailingZeros(bits);
            }
        }
        return -1;
    }

    /** Writes as much of {@code arrived} as there is room for, from its first gap, and returns the packet's length. */
    public int put(int type, int id, BitSet arrived, int creditBytes) {
        int first = arrived.nextClearBit(0);
        int bits = Math.min(arrived.length() - first, span(packet.capacity()));
        int bytes = (bits + 7) >> 3;
        putHeader(type, id, ACKNOWLEDGEMENT);
        packet.putShort(FIRST_OFFSET, (short) first, BIG_ENDIAN);
        packet.putInt(CREDIT_OFFSET, creditBytes, BIG_ENDIAN);
        for (int n = 0; n < bytes; n++) {
            int value = 0;
            for (int b = 0; b < Byte.SIZE; b++) {
                value |= arrived.get(first + n * Byte.SIZE + b) ? 1 << b : 0;
            }
            packet.putByte(BITSET_OFFSET + n, (byte) value);
        }
        return BITSET_OFFSET + bytes;
    }
}
