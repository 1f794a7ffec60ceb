package io.tickwire.codec.udt;

import static io.tickwire.codec.udt.UdtHeader.putWord;
import static io.tickwire.codec.udt.UdtHeader.word;
import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A handshake packet. The peer's IP is the address that it is sent to, with the bytes of each word reversed.
 *
 * <pre>
 * 16        20            24               28    32            36        40          44       48              64
 * | version | socket type | first sequence | MSS | flow window | request | socket id | cookie | peer IP (16)  |
 * </pre>
 */
public final class UdtHandshake {
    public static final int BYTES = 64;
    public static final int VERSION = 4;

    public static final int STREAM = 1;
    public static final int MESSAGE = 2;

    /** The client's first packet, and the listener's answer with a cookie. */
    public static final int HELLO = 1;

    /** The client's packet with the cookie, and the listener's acceptance. */
    public static final int CONFIRM = -1;

    public static final int REFUSED = 1002;

    private static final int PEER_IP_OFFSET = 48;
    private static final int PEER_IP_BYTES = 16;

    public int version;
    public int socketType;
    public int firstSequence;
    public int mssBytes;
    public int flowWindowPackets;
    public int request;
    public int socketId;
    public int cookie;

    /** The first and last eight bytes of the peer's IP in network order. An IPv4 address takes the first four. */
    public long peerIpHigh;

    public long peerIpLow;

    /** Reads the fields if the datagram is a handshake, and tells whether it is. */
    public boolean read(DirectBuffer buffer, int length) {
        if (length != BYTES || !UdtHeader.isControl(buffer) || UdtHeader.type(buffer) != UdtHeader.HANDSHAKE) {
            return false;
        }
        version = word(buffer, 0);
        socketType = word(buffer, 1);
        firstSequence = word(buffer, 2);
        mssBytes = word(buffer, 3);
        flowWindowPackets = word(buffer, 4);
        request = word(buffer, 5);
        socketId = word(buffer, 6);
        cookie = word(buffer, 7);
        peerIpHigh = reverseEachWord(buffer.getLong(PEER_IP_OFFSET, BIG_ENDIAN));
        peerIpLow = reverseEachWord(buffer.getLong(PEER_IP_OFFSET + Long.BYTES, BIG_ENDIAN));
        return true;
    }

    public int write(MutableDirectBuffer buffer, int destination) {
        int offset = UdtHeader.writeControl(buffer, UdtHeader.HANDSHAKE, 0, destination);
        offset = putWord(buffer, offset, version);
        offset = putWord(buffer, offset, socketType);
        offset = putWord(buffer, offset, firstSequence);
        offset = putWord(buffer, offset, mssBytes);
        offset = putWord(buffer, offset, flowWindowPackets);
        offset = putWord(buffer, offset, request);
        offset = putWord(buffer, offset, socketId);
        offset = putWord(buffer, offset, cookie);
        buffer.putLong(offset, reverseEachWord(peerIpHigh), BIG_ENDIAN);
        buffer.putLong(offset + Long.BYTES, reverseEachWord(peerIpLow), BIG_ENDIAN);
        return offset + PEER_IP_BYTES;
    }

    private static long reverseEachWord(long words) {
        return Long.rotateLeft(Long.reverseBytes(words), Integer.SIZE);
    }
}
