package io.tickwire.codec.udt;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.codec.session.Numbers;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The 16 bytes that start every UDT packet, as four big-endian words.
 *
 * <pre>
 *          0                           4                                               8           12
 * data     | 0, sequence (31 bits)     | first, last, in order, message number (29)    | timestamp | destination |
 * control  | 1, type (15 bits), 0 (16) | info                                          | 0         | destination |
 * </pre>
 */
public final class UdtHeader {
    public static final int BYTES = 16;

    /** What UDT's MSS counts besides the payload: this header, UDP's, and IPv4's whatever the address family. */
    public static final int MSS_OVERHEAD_BYTES = BYTES + 28;

    public static final int HANDSHAKE = 0;
    public static final int KEEP_ALIVE = 1;
    public static final int ACK = 2;
    public static final int NAK = 3;
    public static final int DELAY_WARNING = 4;
    public static final int SHUTDOWN = 5;
    public static final int ACK2 = 6;
    public static final int DROP = 7;
    public static final int PEER_ERROR = 8;
    private static final int USER_DEFINED = 0x7FFF;

    public static final int FIRST = 1 << 31;
    public static final int LAST = 1 << 30;
    public static final int IN_ORDER = 1 << 29;

    /** The highest sequence and ACK number; 0 comes next. */
    public static final int MAX_SEQUENCE = Integer.MAX_VALUE;

    private static final int MESSAGE_NUMBER_MASK = IN_ORDER - 1;
    private static final int SEQUENCE_BITS = 31;
    private static final int CONTROL = 1 << 31;
    private static final int INFO_OFFSET = 4;
    private static final int TIMESTAMP_OFFSET = 8;
    private static final int DESTINATION_OFFSET = 12;

    private UdtHeader() {}

    /** Tells whether a datagram is a UDT packet by its first word, which sets it apart from the port's other wires. */
    public static boolean matches(DirectBuffer buffer, int length) {
        if (length < BYTES) {
            return false;
        }
        int word = buffer.getInt(0, BIG_ENDIAN);
        return word >= 0 || type(buffer) == USER_DEFINED || (type(buffer) <= PEER_ERROR && (short) word == 0);
    }

    public static boolean isControl(DirectBuffer buffer) {
        return buffer.getByte(0) < 0;
    }

    public static int type(DirectBuffer buffer) {
        return buffer.getShort(0, BIG_ENDIAN) & USER_DEFINED;
    }

    public static int info(DirectBuffer buffer) {
        return buffer.getInt(INFO_OFFSET, BIG_ENDIAN);
    }

    /** Returns a data packet's sequence, widened to the number nearest to {@code expected}. */
    public static long sequence(DirectBuffer buffer, long expected) {
        return widen(buffer.getInt(0, BIG_ENDIAN), expected);
    }

    /** Returns a data packet's {@link #FIRST}, {@link #LAST} and {@link #IN_ORDER} bits. */
    public static int flags(DirectBuffer buffer) {
        return info(buffer) & ~MESSAGE_NUMBER_MASK;
    }

    public static int messageNumber(DirectBuffer buffer) {
        return info(buffer) & MESSAGE_NUMBER_MASK;
    }

    public static int timestampMicros(DirectBuffer buffer) {
        return buffer.getInt(TIMESTAMP_OFFSET, BIG_ENDIAN);
    }

    public static int destination(DirectBuffer buffer) {
        return buffer.getInt(DESTINATION_OFFSET, BIG_ENDIAN);
    }

    /** Returns the message number that follows one, or the first after 0. */
    public static int nextMessageNumber(int number) {
        return number % (MESSAGE_NUMBER_MASK - 1) + 1;
    }

    /** Returns the number nearest to {@code expected} that has the low 31 bits of {@code word}. */
    public static long widen(int word, long expected) {
        return Numbers.widen(word, SEQUENCE_BITS, expected);
    }

    public static int narrow(long sequence) {
        return (int) sequence & MAX_SEQUENCE;
    }

    /** Writes the header of a data packet and returns the offset of its payload. */
    public static int writeData(
            MutableDirectBuffer buffer, long sequence, int flags, int messageNumber, int micros, int destination) {
        return write(buffer, narrow(sequence), flags | messageNumber, micros, destination);
    }

    /** Writes a keep-alive, shutdown or ACK2, with the zero word that pads it, and returns its length. */
    public static int writeBare(MutableDirectBuffer buffer, int type, int info, int destination) {
        return putWord(buffer, writeControl(buffer, type, info, destination), 0);
    }

    static int writeControl(MutableDirectBuffer buffer, int type, int info, int destination) {
        return write(buffer, CONTROL | type << Short.SIZE, info, 0, destination);
    }

    /** Returns a word of a control packet's payload, counted from 0. */
    static int word(DirectBuffer buffer, int index) {
        return buffer.getInt(BYTES + index * Integer.BYTES, BIG_ENDIAN);
    }

    static int putWord(MutableDirectBuffer buffer, int offset, int value) {
        buffer.putInt(offset, value, BIG_ENDIAN);
        return offset + Integer.BYTES;
    }

    private static int write(MutableDirectBuffer buffer, int first, int info, int micros, int destination) {
        putWord(buffer, 0, first);
        putWord(buffer, INFO_OFFSET, info);
        putWord(buffer, TIMESTAMP_OFFSET, micros);
        return putWord(buffer, DESTINATION_OFFSET, destination);
    }
}
