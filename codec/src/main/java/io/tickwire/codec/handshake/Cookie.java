package io.tickwire.codec.handshake;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * The server's proof to itself that an address can receive. It follows the header of a cookie packet and of a join.
 *
 * <pre>
 * 10                     12             20         36
 * | datagram bytes (u16) | issued (u64) | tag (16) |   a client reads only the size
 * </pre>
 */
public final class Cookie {
    private static final int OFFSET = HandshakeHeader.BYTES;
    public static final int TAG_OFFSET = 20;
    static final int END = 36;

    private static final int ISSUED_OFFSET = 12;

    private Cookie() {}

    /** Writes all but the tag. */
    public static void write(MutableDirectBuffer out, int datagramBytes, long issuedNs) {
        out.putChar(OFFSET, (char) datagramBytes, BIG_ENDIAN);
        out.putLong(ISSUED_OFFSET, issuedNs, BIG_ENDIAN);
    }

    public static int datagramBytes(DirectBuffer in) {
        return in.getChar(OFFSET, BIG_ENDIAN);
    }

    public static long issuedNs(DirectBuffer in) {
        return in.getLong(ISSUED_OFFSET, BIG_ENDIAN);
    }

    /** Returns the first half of the tag, which a client cannot choose. */
    public static long id(DirectBuffer in) {
        return in.getLong(TAG_OFFSET, BIG_ENDIAN);
    }
}
