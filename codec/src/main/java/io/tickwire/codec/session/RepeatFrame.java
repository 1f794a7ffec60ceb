package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A copy of a small block that borrows the header of its datagram's first block frame. It has that block's channel, and
 * both of its sequences less a distance.
 *
 * <pre>
 * 0                     1             2
 * | 0x60 + distance - 1 | length (u8) | payload
 * </pre>
 */
public final class RepeatFrame {
    public static final int HEADER_BYTES = 2;
    public static final int MAX_DISTANCE = 16;
    public static final int MAX_PAYLOAD_BYTES = 0xFF;

    /** The flags of the block that it stands for. */
    static final int FLAGS = DataFrame.WHOLE | DataFrame.PACKED | DataFrame.COPY;

    private RepeatFrame() {}

    /** Writes the header and returns the payload's offset. */
    public static int writeHeader(MutableDirectBuffer buffer, int offset, int distance, int payloadBytes) {
        Numbers.put8(buffer, offset, Frames.REPEAT | (distance - 1));
        Numbers.put8(buffer, offset + 1, payloadBytes);
        return offset + HEADER_BYTES;
    }

    public static int distance(DirectBuffer buffer, int offset) {
        return (buffer.getByte(offset) & 0x0F) + 1;
    }
}
