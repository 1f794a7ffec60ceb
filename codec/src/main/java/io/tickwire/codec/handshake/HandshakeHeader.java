package io.tickwire.codec.handshake;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The start of a handshake packet. This layout, the checksum, and the types HELLO and VERSION hold for every version.
 *
 * <pre>
 * 0           1              2             10
 * | type (u8) | version (u8) | nonce (u64) | ... | CRC32C (u32) |   the client picks the nonce, replies echo it
 * </pre>
 */
public final class HandshakeHeader {
    /** The version of the native wire. */
    public static final int VERSION = 1;

    public static final int BYTES = 10;
    public static final int CHECKSUM_BYTES = 4;
    public static final int BARE_PACKET_BYTES = BYTES + CHECKSUM_BYTES;

    private static final int VERSION_OFFSET = 1;
    private static final int NONCE_OFFSET = 2;

    private HandshakeHeader() {}

    public static void write(MutableDirectBuffer out, PacketType type, long nonce) {
        out.putByte(0, type.code());
        out.putByte(VERSION_OFFSET, (byte) VERSION);
        out.putLong(NONCE_OFFSET, nonce, BIG_ENDIAN);
    }

    public static int version(DirectBuffer in) {
        return Byte.toUnsignedInt(in.getByte(VERSION_OFFSET));
    }

    public static long nonce(DirectBuffer in) {
        return in.getLong(NONCE_OFFSET, BIG_ENDIAN);
    }

    /** Copies what lies between an offset and the checksum. */
    public static byte[] rest(DirectBuffer in, int offset) {
        return copy(in, offset, in.capacity() - CHECKSUM_BYTES - offset);
    }

    static byte[] copy(DirectBuffer in, int offset, int length) {
        byte[] bytes = new byte[length];
        in.getBytes(offset, bytes);
        return bytes;
    }
}
