package io.tickwire.codec.session;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The sender's application has read nothing of a channel for this long, though messages were waiting.
 *
 * <pre>
 * 0      1                    5
 * | 0x0E | milliseconds (u32) |
 * </pre>
 */
public final class UnreadFrame {
    public static final int BYTES = 5;

    private UnreadFrame() {}

    public static int write(MutableDirectBuffer buffer, int offset, long unreadNs) {
        Numbers.put8(buffer, offset, Frames.UNREAD);
        buffer.putInt(offset + 1, (int) Math.min(NANOSECONDS.toMillis(unreadNs), Integer.MAX_VALUE), BIG_ENDIAN);
        return offset + BYTES;
    }

    public static long unreadNs(DirectBuffer buffer, int offset) {
        return MILLISECONDS.toNanos(Integer.toUnsignedLong(buffer.getInt(offset + 1, BIG_ENDIAN)));
    }
}
