package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * What makes an ACK a full one: a number for ACK2 to echo, and the receiver's two rates, or 0 where unknown.
 *
 * <pre>
 * 0      1                  3                           7                       11
 * | 0x06 | ACK number (u16) | arrival rate (u32, kB/s) | capacity (u32, kB/s) |
 * </pre>
 */
public final class ReportFrame {
    public static final int BYTES = 11;
    private static final int RATE_UNIT = 1000;

    private ReportFrame() {}

    public static int write(
            MutableDirectBuffer buffer,
            int offset,
            long ackNumber,
            long arrivalBytesPerSecond,
            long capacityBytesPerSecond) {
        Numbers.put8(buffer, offset, Frames.REPORT);
        Numbers.put16(buffer, offset + 1, ackNumber);
        Numbers.putSaturated32(buffer, offset + 3, arrivalBytesPerSecond / RATE_UNIT);
        Numbers.putSaturated32(buffer, offset + 7, capacityBytesPerSecond / RATE_UNIT);
        return offset + BYTES;
    }

    public static int ackNumber(DirectBuffer buffer, int offset) {
        return Numbers.u16(buffer, offset + 1);
    }

    public static long arrivalBytesPerSecond(DirectBuffer buffer, int offset) {
        return Numbers.u32(buffer, offset + 3) * RATE_UNIT;
    }

    public static long capacityBytesPerSecond(DirectBuffer buffer, int offset) {
        return Numbers.u32(buffer, offset + 7) * RATE_UNIT;
    }
}
