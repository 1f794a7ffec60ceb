package io.tickwire.codec.chunked;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The start of an unconnected message that asks for servers or describes one. A query has no description.
 *
 * <pre>
 * 0                         8              9           10            18
 * | 0x89 'T' 'W' "FIND" 0x0A | version (u8) | kind (u8) | nonce (i64) | description
 * </pre>
 */
public final class DiscoveryMessage {
    public static final int HEADER_BYTES = 18;
    public static final int QUERY = 0;
    public static final int ANSWER = 1;
    public static final int UNKNOWN = -1;

    private static final long PREFIX = 0x89_54_57_46_49_4E_44_0AL;
    private static final int VERSION = 1;
    private static final int VERSION_OFFSET = 8;
    private static final int KIND_OFFSET = 9;
    private static final int NONCE_OFFSET = 10;

    private DiscoveryMessage() {}

    /** Tells whether the message at the start of the buffer belongs to discovery, of whatever version. */
    public static boolean hasPrefix(DirectBuffer message, int length) {
        return length >= Long.BYTES && message.getLong(0, BIG_ENDIAN) == PREFIX;
    }

    /** Returns the kind of a message with the prefix, or {@link #UNKNOWN} if it is cut short or of another version. */
    public static int kind(DirectBuffer message, int length) {
        return length >= HEADER_BYTES && message.getByte(VERSION_OFFSET) == VERSION
                ? Byte.toUnsignedInt(message.getByte(KIND_OFFSET))
                : UNKNOWN;
    }

    public static long nonce(DirectBuffer message) {
        return message.getLong(NONCE_OFFSET, BIG_ENDIAN);
    }

    /** Writes the header and returns the offset of the description. */
    public static int write(MutableDirectBuffer buffer, int offset, int kind, long nonce) {
        buffer.putLong(offset, PREFIX, BIG_ENDIAN);
        buffer.putByte(offset + VERSION_OFFSET, (byte) VERSION);
        buffer.putByte(offset + KIND_OFFSET, (byte) kind);
        buffer.putLong(offset + NONCE_OFFSET, nonce, BIG_ENDIAN);
        return offset + HEADER_BYTES;
    }
}
