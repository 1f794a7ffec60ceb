package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * One part of the text of a ticket for another server. Every part but the last has {@link #PART_BYTES}.
 *
 * <pre>
 * 0             1             2                    4
 * | 0x70 + part | serial (u8) | whole length (u16) | bytes |
 * </pre>
 */
public final class RedirectFrame {
    public static final int PART_BYTES = 256;
    public static final int MAX_TICKET_BYTES = 16 * PART_BYTES;
    static final int HEADER_BYTES = 4;

    private RedirectFrame() {}

    /** Returns a bit for each part of a ticket. */
    public static int partMask(int ticketBytes) {
        return (1 << ((ticketBytes + PART_BYTES - 1) / PART_BYTES)) - 1;
    }

    public static int length(int ticketBytes, int part) {
        return HEADER_BYTES + Math.min(PART_BYTES, ticketBytes - part * PART_BYTES);
    }

    public static int write(MutableDirectBuffer buffer, int offset, int serial, byte[] ticket, int part) {
        int length = length(ticket.length, part);
        Numbers.put8(buffer, offset, Frames.REDIRECT + part);
        Numbers.put8(buffer, offset + 1, serial);
        Numbers.put16(buffer, offset + 2, ticket.length);
        buffer.putBytes(offset + HEADER_BYTES, ticket, part * PART_BYTES, length - HEADER_BYTES);
        return offset + length;
    }

    public static int part(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset) - Frames.REDIRECT;
    }

    public static int serial(DirectBuffer buffer, int offset) {
        return Numbers.u8(buffer, offset + 1);
    }

    public static int ticketBytes(DirectBuffer buffer, int offset) {
        return Numbers.u16(buffer, offset + 2);
    }

    /** Copies the part to its place in an array of {@link #ticketBytes}. */
    public static void copyPart(DirectBuffer buffer, int offset, byte[] ticket) {
        int part = part(buffer, offset);
        buffer.getBytes(offset + HEADER_BYTES, ticket, part * PART_BYTES, length(ticket.length, part) - HEADER_BYTES);
    }

    static int length(DirectBuffer buffer, int offset) {
        int ticketBytes = ticketBytes(buffer, offset);
        int length = length(ticketBytes, part(buffer, offset));
        return ticketBytes <= MAX_TICKET_BYTES && length > HEADER_BYTES ? length : Frames.MALFORMED;
    }
}
