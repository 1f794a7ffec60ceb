package io.tickwire.internal.tunnel;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.security.cipher.Aead;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A datagram of an open tunnel.
 *
 * <pre>
 * 0      1               8      9                    25           27
 * | 0xE3 | counter (u56) | kind | player's IPv6 (16) | port (u16) | player's datagram | tag (16) |
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // A carriage's ordinal is its kind on the wire.
public final class TunnelFrame {
    public static final int HEADER_BYTES = 27;
    public static final int OVERHEAD_BYTES = HEADER_BYTES + Aead.TAG_BYTES;

    /** What leaves a frame within an Ethernet packet over IPv6. A larger MTU probe must fail, not pass in fragments. */
    public static final int MAX_PAYLOAD_BYTES = 1452 - OVERHEAD_BYTES;

    static final int TYPE = 0xE3;
    static final int PING = 0x40;
    static final int GOODBYE = 0x41;

    private static final int KIND_OFFSET = 8;
    private static final int IP_OFFSET = 9;
    private static final int PORT_OFFSET = 25;
    private static final int COUNTER_BITS = 56;
    private static final Carriage[] CARRIAGES = Carriage.values();

    private TunnelFrame() {}

    /** Tells whether a datagram is of the tunnel, handshake included. No player's datagram starts like that. */
    public static boolean isTunnels(int firstByte) {
        return (firstByte & 0xFC) == TunnelHandshake.HELLO;
    }

    /** Writes the header for a player's datagram, which goes at {@link #HEADER_BYTES}. */
    public static void writePlayer(MutableDirectBuffer frame, Carriage carriage, Address player) {
        frame.putByte(KIND_OFFSET, (byte) carriage.ordinal());
        frame.putLong(IP_OFFSET, player.high(), BIG_ENDIAN);
        frame.putLong(IP_OFFSET + Long.BYTES, player.low(), BIG_ENDIAN);
        frame.putChar(PORT_OFFSET, (char) player.port(), BIG_ENDIAN);
    }

    static void writeSignal(MutableDirectBuffer frame, int kind) {
        frame.setMemory(0, HEADER_BYTES, (byte) 0);
        frame.putByte(KIND_OFFSET, (byte) kind);
    }

    static void writeCounter(MutableDirectBuffer frame, long counter) {
        frame.putLong(0, (long) TYPE << COUNTER_BITS | counter, BIG_ENDIAN);
    }

    static long counter(DirectBuffer frame) {
        return frame.getLong(0, BIG_ENDIAN) & ((1L << COUNTER_BITS) - 1);
    }

    static int kind(DirectBuffer frame) {
        return Byte.toUnsignedInt(frame.getByte(KIND_OFFSET));
    }

    static boolean hasPlayer(DirectBuffer frame) {
        return kind(frame) < CARRIAGES.length;
    }

    /** Reads the player's address into {@code player}, and returns how they are carried. */
    public static Carriage readPlayer(DirectBuffer frame, Address player) {
        player.set(
                frame.getLong(IP_OFFSET, BIG_ENDIAN),
                frame.getLong(IP_OFFSET + Long.BYTES, BIG_ENDIAN),
                frame.getChar(PORT_OFFSET, BIG_ENDIAN),
                0);
        return CARRIAGES[kind(frame)];
    }
}
