package io.tickwire.codec.chunked;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A packet of an unconnected message. A datagram holds one or more back to back, and then any number of zero bytes.
 *
 * <pre>
 * 0            4                             6                    8                9                  10
 * | 0x80081E51 | answer (1 bit) id (15 bits) | payload size (u16) | numerator (u8) | denominator (u8) | payload
 * </pre>
 */
public final class ChunkedPacket {
    static final int MAGIC = 0x80081E51;
    public static final int HEADER_BYTES = 10;
    public static final int ID_COUNT = 1 << 15;
    public static final int MAX_CHUNKS = 255;

    private static final int ID_OFFSET = 4;
    private static final int SIZE_OFFSET = 6;
    private static final int NUMERATOR_OFFSET = 8;
    private static final int DENOMINATOR_OFFSET = 9;
    private static final int ANSWER_BIT = 0x8000;

    /** What a packet means. The first two go from a message's sender to its receiver, and the rest come back. */
    public enum Kind {
        CHUNK,
        PLEASE_CONFIRM,
        RESEND_CHUNK,
        RESEND_ALL,
        CONFIRMATION,
        INVALID
    }

    private ChunkedPacket() {}

    public static boolean hasMagic(DirectBuffer buffer, int offset, int end) {
        return end - offset >= Integer.BYTES && buffer.getInt(offset, BIG_ENDIAN) == MAGIC;
    }

    /**
     * Returns where the packets of a datagram end and its padding begins, or -1 if any part of it is malformed. A size
     * that is too small shows only in the bytes after its packet, so no packet counts until all have been checked.
     */
    public static int endOfPackets(DirectBuffer buffer, int offset, int end) {
        int position = offset;
        while (hasMagic(buffer, position, end)) {
            if (end - position < HEADER_BYTES || kind(buffer, position) == Kind.INVALID) {
                return -1;
            }
            position = next(buffer, position);
        }
        for (int i = position; i < end; i++) {
            if (buffer.getByte(i) != 0) {
                return -1;
            }
        }
        return position == offset || position > end ? -1 : position;
    }

    public static Kind kind(DirectBuffer buffer, int offset) {
        int numerator = numerator(buffer, offset);
        int denominator = denominator(buffer, offset);
        boolean isAnswer = (buffer.getShort(offset + ID_OFFSET, BIG_ENDIAN) & ANSWER_BIT) != 0;
        boolean namesChunk = numerator >= 1 && numerator <= denominator;
        if (namesChunk && !isAnswer) {
            return Kind.CHUNK;
        }
        if (payloadBytes(buffer, offset) != 0) {
            return Kind.INVALID;
        }
        if (namesChunk) {
            return Kind.RESEND_CHUNK;
        }
        if (numerator == 0 && denominator == 0) {
            return isAnswer ? Kind.CONFIRMATION : Kind.PLEASE_CONFIRM;
        }
        return isAnswer && numerator == 1 ? Kind.RESEND_ALL : Kind.INVALID;
    }

    public static int id(DirectBuffer buffer, int offset) {
        return buffer.getShort(offset + ID_OFFSET, BIG_ENDIAN) & (ID_COUNT - 1);
    }

    public static int payloadBytes(DirectBuffer buffer, int offset) {
        return Short.toUnsignedInt(buffer.getShort(offset + SIZE_OFFSET, BIG_ENDIAN));
    }

    public static int numerator(DirectBuffer buffer, int offset) {
        return Byte.toUnsignedInt(buffer.getByte(offset + NUMERATOR_OFFSET));
    }

    public static int denominator(DirectBuffer buffer, int offset) {
        return Byte.toUnsignedInt(buffer.getByte(offset + DENOMINATOR_OFFSET));
    }

    /** Returns the offset just past this packet. */
    public static int next(DirectBuffer buffer, int offset) {
        return offset + HEADER_BYTES + payloadBytes(buffer, offset);
    }

    /** Writes the header of a chunk, numbered from 1, and returns the offset of its payload. */
    public static int writeChunkHeader(
            MutableDirectBuffer buffer, int offset, int id, int number, int count, int payloadBytes) {
        return write(buffer, offset, id, payloadBytes, number, count);
    }

    public static int writePleaseConfirm(MutableDirectBuffer buffer, int offset, int id) {
        return write(buffer, offset, id, 0, 0, 0);
    }

    public static int writeResendChunk(MutableDirectBuffer buffer, int offset, int id, int number, int count) {
        return write(buffer, offset, ANSWER_BIT | id, 0, number, count);
    }

    public static int writeResendAll(MutableDirectBuffer buffer, int offset, int id) {
        return write(buffer, offset, ANSWER_BIT | id, 0, 1, 0);
    }

    public static int writeConfirmation(MutableDirectBuffer buffer, int offset, int id) {
        return write(buffer, offset, ANSWER_BIT | id, 0, 0, 0);
    }

    private static int write(
            MutableDirectBuffer buffer, int offset, int idField, int payloadBytes, int numerator, int denominator) {
        buffer.putInt(offset, MAGIC, BIG_ENDIAN);
        buffer.putShort(offset + ID_OFFSET, (short) idField, BIG_ENDIAN);
        buffer.putShort(offset + SIZE_OFFSET, (short) payloadBytes, BIG_ENDIAN);
        buffer.putByte(offset + NUMERATOR_OFFSET, (byte) numerator);
        buffer.putByte(offset + DENOMINATOR_OFFSET, (byte) denominator);
        return offset + HEADER_BYTES;
    }
}
