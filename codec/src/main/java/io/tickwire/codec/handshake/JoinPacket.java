package io.tickwire.codec.handshake;

import org.agrona.DirectBuffer;

/**
 * The header and cookie are Noise's prologue, so a join cannot be moved under another cookie.
 *
 * <pre>
 * 0        10       36
 * | header | cookie | first Noise message, holding a JoinBody | CRC32C |
 * </pre>
 */
public final class JoinPacket {
    public static final int MESSAGE_OFFSET = Cookie.END;

    private JoinPacket() {}

    /** Returns the first bytes of a join, given that join or the cookie packet that it follows. */
    public static byte[] prologue(DirectBuffer in) {
        byte[] prologue = HandshakeHeader.copy(in, 0, MESSAGE_OFFSET);
        prologue[0] = PacketType.JOIN.code();
        return prologue;
    }
}
