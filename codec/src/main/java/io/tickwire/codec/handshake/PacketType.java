package io.tickwire.codec.handshake;

import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The kinds of handshake packet. Each fills a datagram, and ends with the CRC32C of all before it. */
public enum PacketType {
    /** Client: asks for a cookie. */
    HELLO(0xF0, HelloPacket.MIN_BYTES),
    /** Server: the cookie and the public key. */
    COOKIE(0xF1, CookiePacket.MIN_BYTES),
    /** Client: the cookie and the first Noise message. */
    JOIN(0xF2, JoinPacket.MESSAGE_OFFSET + HandshakeHeader.CHECKSUM_BYTES),
    /** Server: the second Noise message, straight after the header. */
    ANSWER(0xF3, HandshakeHeader.BARE_PACKET_BYTES),
    /** Server: only a header, which has the version that it speaks. */
    VERSION(0xF4, HandshakeHeader.BARE_PACKET_BYTES),
    /** Server: only a header; the cookie of a join is not good, so start again. */
    RETRY(0xF5, HandshakeHeader.BARE_PACKET_BYTES),
    /** Server: a datagram named a connection that it does not have. */
    UNKNOWN(0xF6, RestartPackets.UNKNOWN_BYTES),
    /** Client: asks whether the server has restarted. */
    RUN_QUERY(0xF7, RestartPackets.QUERY_BYTES),
    /** Server: says whether it has, with proof. */
    RUN_REPLY(0xF8, RestartPackets.REPLY_BYTES);

    private static final int FIRST_CODE = 0xF0;
    private static final int LAST_RESERVED_CODE = 0xFE;
    private static final PacketType[] ALL = values();

    private final int code;
    private final int minBytes;

    PacketType(int code, int minBytes) {
        this.code = code;
        this.minBytes = minBytes;
    }

    /** Tells whether a datagram's first byte is in the range kept for the handshake. */
    public static boolean isHandshake(byte first) {
        int code = Byte.toUnsignedInt(first);
        return code >= FIRST_CODE && code <= LAST_RESERVED_CODE;
    }

    /** Returns the type of a datagram that is long enough for it, or else null. */
    public static @Nullable PacketType of(DirectBuffer datagram) {
        int index = datagram.capacity() == 0 ? -1 : Byte.toUnsignedInt(datagram.getByte(0)) - FIRST_CODE;
        return index >= 0 && index < ALL.length && datagram.capacity() >= ALL[index].minBytes ? ALL[index] : null;
    }

    public byte code() {
        return (byte) code;
    }
}
