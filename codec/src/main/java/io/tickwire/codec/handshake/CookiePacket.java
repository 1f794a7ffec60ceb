package io.tickwire.codec.handshake;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The reply to a hello. It is padded to the cookie's datagram size if that is above the default.
 *
 * <pre>
 * 0        10       36            44                       46               47                79
 * | header | cookie | stamp (u64) | largest datagram (u16) | encrypted (u8) | public key (32) | zeros | CRC32C |
 * </pre>
 */
public final class CookiePacket {
    public static final int MIN_BYTES = 83;

    private static final int STAMP_OFFSET = Cookie.END;
    private static final int LARGEST_OFFSET = 44;
    private static final int ENCRYPTED_OFFSET = 46;
    private static final int KEY_OFFSET = 47;
    private static final int KEY_BYTES = 32;

    private CookiePacket() {}

    /** Writes all but the cookie. A plaintext server's key has no bytes. */
    public static void write(
            MutableDirectBuffer out, long nonce, long stamp, int largestBytes, byte[] publicKey, int packetBytes) {
        HandshakeHeader.write(out, PacketType.COOKIE, nonce);
        out.putLong(STAMP_OFFSET, stamp, BIG_ENDIAN);
        out.putChar(LARGEST_OFFSET, (char) largestBytes, BIG_ENDIAN);
        out.putByte(ENCRYPTED_OFFSET, (byte) (publicKey.length == 0 ? 0 : 1));
        out.setMemory(KEY_OFFSET, packetBytes - KEY_OFFSET, (byte) 0);
        out.putBytes(KEY_OFFSET, publicKey);
    }

    public static long stamp(DirectBuffer in) {
        return in.getLong(STAMP_OFFSET, BIG_ENDIAN);
    }

    public static int largestDatagramBytes(DirectBuffer in) {
        return in.getChar(LARGEST_OFFSET, BIG_ENDIAN);
    }

    /** Returns a copy of the server's key, or no bytes if it speaks plaintext. */
    public static byte[] publicKey(DirectBuffer in) {
        return HandshakeHeader.copy(in, KEY_OFFSET, in.getByte(ENCRYPTED_OFFSET) == 0 ? 0 : KEY_BYTES);
    }
}
