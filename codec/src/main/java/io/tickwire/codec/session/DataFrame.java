package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Messages of one channel: several whole ones if {@link #PACKED}, else the raw bytes of one or of a fragment.
 *
 * <pre>
 * 0              1              2              4                        6                      9
 * | 0x20 + flags | channel (u8) | length (u16) | channel sequence (u16) | block sequence (u24) | payload   block
 * | 0x30 + flags | channel (u8) | length (u16) | payload                                                   unreliable
 * | 0x30 + flags | channel (u8) | length (u16) | channel sequence (u16) | payload                its fragment
 * </pre>
 *
 * The flags and the payload of a {@link RepeatFrame} are read here too.
 */
public final class DataFrame {
    public static final int FIRST = 1;
    public static final int LAST = 2;
    public static final int WHOLE = FIRST | LAST;
    public static final int PACKED = 4;

    /** On a block: it was sent before, so its lateness says nothing of reordering. */
    public static final int COPY = 8;

    /** On unreliable data: acknowledge this datagram only if the data will reach the handler. */
    public static final int WANTS_RECEIPT = 8;

    public static final int BLOCK_HEADER_BYTES = 9;
    static final int MIN_HEADER_BYTES = 4;
    private static final int FRAGMENT_HEADER_BYTES = 6;

    private DataFrame() {}

    public static int headerBytes(int type, int flags) {
        if (type == Frames.BLOCK) {
            return BLOCK_HEADER_BYTES;
        }
        if (type == Frames.REPEAT) {
            return RepeatFrame.HEADER_BYTES;
        }
        return (flags & WHOLE) == WHOLE ? MIN_HEADER_BYTES : FRAGMENT_HEADER_BYTES;
    }

    /** Writes the header, with as many of the two sequences as it has, and returns the payload's offset. */
    public static int writeHeader(
            MutableDirectBuffer buffer,
            int offset,
            int type,
            int flags,
            int channel,
            int payloadBytes,
            long channelSequence,
            long sequence) {
        int headerBytes = headerBytes(type, flags);
        Numbers.put8(buffer, offset, type | flags);
        Numbers.put8(buffer, offset + 1, channel);
        Numbers.put16(buffer, offset + 2, payloadBytes);
        if (headerBytes >= FRAGMENT_HEADER_BYTES) {
            Numbers.put16(buffer, offset + 4, channelSequence);
        }
        if (headerBytes == BLOCK_HEADER_BYTES) {
            Numbers.put24(buffer, offset + 6, sequence);
        }
        return offset + headerBytes;
    }

    public static int flags(DirectBuffer buffer, int offset) {
        return isRepeat(buffer, offset) ? RepeatFrame.FLAGS : buffer.getByte(offset) & 0x0F;
    }

    private static boolean isRepeat(DirectBuffer buffer, int offset) {
        return Frames.type(buffer, offset) == Frames.REPEAT;
    }

    public static int channel(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 1);
    }

    public static int payloadBytes(DirectBuffer buffer, int offset) {
        return isRepeat(buffer, offset) ? Numbers.u8(buffer, offset + 1) : Numbers.u16(buffer, offset + 2);
    }

    public static long channelSequence(DirectBuffer buffer, int offset, long expected) {
        return Numbers.wide16(buffer, offset + 4, expected);
    }

    public static long sequence(DirectBuffer buffer, int offset, long expected) {
        return Numbers.wide24(buffer, offset + 6, expected);
    }

    public static int payloadOffset(DirectBuffer buffer, int offset) {
        return offset + headerBytes(Frames.type(buffer, offset), flags(buffer, offset));
    }

    static int length(DirectBuffer buffer, int offset) {
        return payloadOffset(buffer, offset) - offset + payloadBytes(buffer, offset);
    }
}
