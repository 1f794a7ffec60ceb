package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * What became of a redirect.
 *
 * <pre>
 * 0      1             2              3             4
 * | 0x80 | serial (u8) | outcome (u8) | length (u8) | reason (UTF-8) |
 * </pre>
 */
public final class RedirectResultFrame {
    /** The outcome of a client that has moved. All others are failures. */
    public static final int MOVED = 0;

    public static final int HEADER_BYTES = 4;

    private RedirectResultFrame() {}

    /** Writes the frame, with a reason from {@link CloseFrame#encodeReason}. */
    public static int write(MutableDirectBuffer buffer, int offset, int serial, int outcome, byte[] reason) {
        Numbers.put8(buffer, offset, Frames.REDIRECT_RESULT);
        Numbers.put8(buffer, offset + 1, serial);
        Numbers.put8(buffer, offset + 2, outcome);
        Numbers.put8(buffer, offset + 3, reason.length);
        buffer.putBytes(offset + HEADER_BYTES, reason);
        return offset + HEADER_BYTES + reason.length;
    }

    public static int serial(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 1);
    }

    public static int outcome(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 2);
    }

    /** Allocates. */
    public static String reason(DirectBuffer buffer, int offset) {
        return buffer.getStringWithoutLengthUtf8(offset + HEADER_BYTES, Numbers.u8(buffer, offset + 3));
    }

    static int length(DirectBuffer buffer, int offset) {
        return HEADER_BYTES + Numbers.u8(buffer, offset + 3);
    }
}
