package io.tickwire.codec.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The sender has nothing more to send. If it is not yet gone, it still receives until the peer closes too.
 *
 * <pre>
 * 0      1                   2             3
 * | 0x08 | gone (u8, 0 or 1) | length (u8) | reason (UTF-8) |
 * </pre>
 */
public final class CloseFrame {
    private static final int MAX_REASON_BYTES = 255;
    static final int HEADER_BYTES = 3;

    private CloseFrame() {}

    /** Returns a reason's bytes, cut between characters to fit. */
    public static byte[] encodeReason(String reason) {
        byte[] bytes = reason.getBytes(UTF_8);
        int length = Math.min(bytes.length, MAX_REASON_BYTES);
        while (length < bytes.length && (bytes[length] & 0xC0) == 0x80) {
            length--;
        }
        return Arrays.copyOf(bytes, length);
    }

    public static int write(MutableDirectBuffer buffer, int offset, boolean gone, byte[] reason) {
        Numbers.put8(buffer, offset, Frames.CLOSE);
        Numbers.put8(buffer, offset + 1, gone ? 1 : 0);
        Numbers.put8(buffer, offset + 2, reason.length);
        buffer.putBytes(offset + HEADER_BYTES, reason);
        return offset + HEADER_BYTES + reason.length;
    }

    public static boolean isGone(DirectBuffer buffer, int offset) {
        return buffer.getByte(offset + 1) != 0;
    }

    /** Allocates. */
    public static String reason(DirectBuffer buffer, int offset) {
        return buffer.getStringWithoutLengthUtf8(offset + HEADER_BYTES, Numbers.u8(buffer, offset + 2));
    }

    static int length(DirectBuffer buffer, int offset) {
        return HEADER_BYTES + Numbers.u8(buffer, offset + 2);
    }
}
