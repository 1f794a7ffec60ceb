package io.tickwire.codec.session;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** The frame types, and the check that a frame lies within its datagram. Call it before reading any field. */
public final class Frames {
    public static final int PING = 0x01;
    public static final int LIGHT_ACK = 0x02;
    public static final int NAK = 0x03;
    public static final int DROP = 0x04;
    public static final int CREDIT = 0x05;
    public static final int REPORT = 0x06;
    public static final int ACK2 = 0x07;
    public static final int CLOSE = 0x08;
    public static final int CHALLENGE = 0x09;
    public static final int RESPONSE = 0x0A;
    public static final int FINAL = 0x0B;
    public static final int CREDIT_REQUEST = 0x0C;
    public static final int PIECE = 0x0D;
    public static final int UNREAD = 0x0E;
    public static final int KICK = 0x0F;

    // These keep flags or a count in the low four bits of their first byte.
    public static final int ACK = 0x10;
    public static final int BLOCK = 0x20;
    public static final int UNRELIABLE = 0x30;
    public static final int TIMED_ACK = 0x40;
    public static final int PARITY = 0x50;
    public static final int REPEAT = 0x60;
    public static final int REDIRECT = 0x70;
    public static final int REDIRECT_RESULT = 0x80;

    /** The length of a frame that is unknown or cut short. */
    public static final int MALFORMED = -1;

    private Frames() {}

    public static int type(DirectBuffer buffer, int offset) {
        int first = Numbers.u8(buffer, offset);
        return first < ACK ? first : first & 0xF0;
    }

    public static boolean isData(DirectBuffer buffer, int offset) {
        int type = type(buffer, offset);
        return type == BLOCK || type == UNRELIABLE;
    }

    /** Returns the length of the frame at {@code offset}, which is below {@code end}, or {@link #MALFORMED}. */
    public static int length(DirectBuffer buffer, int offset, int end) {
        int room = end - offset;
        int length = switch (type(buffer, offset)) {
            case PING -> 1;
            case LIGHT_ACK -> AckFrame.LIGHT_BYTES;
            case NAK -> room < NakFrame.HEADER_BYTES ? MALFORMED : NakFrame.length(buffer, offset);
            case DROP -> DropFrame.BYTES;
            case CREDIT -> CreditFrame.BYTES;
            case REPORT -> ReportFrame.BYTES;
            case ACK2 -> Ack2Frame.BYTES;
            case CREDIT_REQUEST -> CreditRequestFrame.BYTES;
            case PIECE -> room < PieceFrame.HEADER_BYTES ? MALFORMED : PieceFrame.length(buffer, offset);
            case PARITY -> room < ParityFrame.HEADER_BYTES ? MALFORMED : ParityFrame.length(buffer, offset);
            case REPEAT -> room < RepeatFrame.HEADER_BYTES ? MALFORMED : DataFrame.length(buffer, offset);
            case REDIRECT -> room < RedirectFrame.HEADER_BYTES ? MALFORMED : RedirectFrame.length(buffer, offset);
            case REDIRECT_RESULT ->
                room < RedirectResultFrame.HEADER_BYTES ? MALFORMED : RedirectResultFrame.length(buffer, offset);
            case FINAL -> FinalFrame.BYTES;
            case UNREAD -> UnreadFrame.BYTES;
            case KICK -> KickFrame.BYTES;
            case CLOSE -> room < CloseFrame.HEADER_BYTES ? MALFORMED : CloseFrame.length(buffer, offset);
            case CHALLENGE, RESPONSE -> PathFrame.BYTES;
            case ACK, TIMED_ACK ->
                AckFrame.length(AckFrame.wordCount(buffer, offset), AckFrame.isTimed(buffer, offset));
            case BLOCK, UNRELIABLE -> room < DataFrame.MIN_HEADER_BYTES ? MALFORMED : DataFrame.length(buffer, offset);
            default -> MALFORMED;
        };
        return length <= room ? length : MALFORMED;
    }

    /** Tells whether the bytes are one or more whole frames. */
    public static boolean areWellFormed(DirectBuffer buffer, int offset, int end) {
        int position = offset;
        while (position < end) {
            int length = length(buffer, position, end);
            if (length == MALFORMED) {
                return false;
            }
            position += length;
        }
        return offset < end;
    }

    /** Writes a frame that only asks for an ACK. */
    public static int writePing(MutableDirectBuffer buffer, int offset) {
        Numbers.put8(buffer, offset, PING);
        return offset + 1;
    }
}
