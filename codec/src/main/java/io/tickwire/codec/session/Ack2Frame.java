package io.tickwire.codec.session;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The answer to a full ACK, from which its sender learns the round-trip time and the clock offset.
 *
 * <pre>
 * 0      1                  3                7                          15
 * | 0x07 | ACK number (u16) | held (u32, us) | sender's clock (i64, ns) |
 * </pre>
 */
public final class Ack2Frame {
    public static final int BYTES = 15;
    private static final int HELD_UNIT_NS = 1000;

    private Ack2Frame() {}

    public static int write(MutableDirectBuffer buffer, int offset, int ackNumber, long heldNs, long clockNs) {
        Numbers.put8(buffer, offset, Frames.ACK2);
        Numbers.put16(buffer, offset + 1, ackNumber);
        Numbers.putSaturated32(buffer, offset + 3, heldNs / HELD_UNIT_NS);
        buffer.putLong(offset + 7, clockNs, BIG_ENDIAN);
        return offset + BYTES;
    }

    public static long ackNumber(DirectBuffer buffer, int offset, long expected) {
        return Numbers.wide16(buffer, offset + 1, expected);
    }

    public static long heldNs(DirectBuffer buffer, int offset) {
        return Numbers.u32(buffer, offset + 3) * HELD_UNIT_NS;
    }

    public static long clockNs(DirectBuffer buffer, int offset) {
        return buffer.getLong(offset + 7, BIG_ENDIAN);
    }
}
