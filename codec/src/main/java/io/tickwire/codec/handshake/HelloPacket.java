package io.tickwire.codec.handshake;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * Padded so that the reply is never larger, and further to try a datagram size.
 *
 * <pre>
 * 0        10            18
 * | header | stamp (u64) | zeros | CRC32C |   the cookie packet echoes the stamp, which times the round trip
 * </pre>
 */
public final class HelloPacket {
    public static final int MIN_BYTES = 128;

    private static final int STAMP_OFFSET = HandshakeHeader.BYTES;
    private static final int PADDING_OFFSET = 18;

    private HelloPacket() {}

    public static void write(MutableDirectBuffer out, long nonce, long stamp, int packetBytes) {
        HandshakeHeader.write(out, PacketType.HELLO, nonce);
        out.putLong(STAMP_OFFSET, stamp, BIG_ENDIAN);
        out.setMemory(PADDING_OFFSET, packetBytes - PADDING_OFFSET, (byte) 0);
    }

    public static long stamp(DirectBuffer in) {
        return in.getLong(STAMP_OFFSET, BIG_ENDIAN);
    }
}
