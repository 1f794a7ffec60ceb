package io.tickwire.internal.tunnel;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.TunnelKey;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.Tagger;
import io.tickwire.internal.security.keys.TextForm;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The three packets that open a tunnel. Each end adds a fresh number, so that nothing recorded earlier opens one or
 * fits its keys. All have one size, so that none amplifies.
 *
 * <pre>
 * 0      1         2                10              18             34
 * | type | version | server run (8) | attempt (8) | cookie (16) | tag (16) |
 * </pre>
 */
final class TunnelHandshake {
    static final int HELLO = 0xE0;
    static final int CHALLENGE = 0xE1;
    static final int OPEN = 0xE2;

    static final int COOKIE_OFFSET = 18;
    static final int BYTES = 50;

    private static final int VERSION = 1;
    private static final int RUN_OFFSET = 2;
    private static final int ATTEMPT_OFFSET = 10;
    private static final int TAG_OFFSET = 34;

    /** The packet being answered or sent. */
    final UnsafeBuffer packet = new UnsafeBuffer(ByteBuffer.allocateDirect(BYTES));

    private final byte[] key;
    private final Tagger tagger = new Tagger();

    TunnelHandshake(TunnelKey key) {
        this.key = TextForm.TUNNEL_SECRET.decodeKey(key.encode());
    }

    static int typeOf(DirectBuffer datagram) {
        return datagram.capacity() == 0 ? 0 : Byte.toUnsignedInt(datagram.getByte(0));
    }

    void begin(long run, long attempt) {
        packet.setMemory(0, BYTES, (byte) 0);
        packet.putLong(RUN_OFFSET, run, BIG_ENDIAN);
        packet.putLong(ATTEMPT_OFFSET, attempt, BIG_ENDIAN);
    }

    /** Copies a datagram to {@link #packet}, and tells whether it is authentic. */
    boolean read(DirectBuffer datagram) {
        if (datagram.capacity() != BYTES || datagram.getByte(1) != VERSION) {
            return false;
        }
        packet.putBytes(0, datagram, 0, BYTES);
        return tag().matches(packet, TAG_OFFSET);
    }

    void finish(int type) {
        packet.putByte(0, (byte) type);
        packet.putByte(1, (byte) VERSION);
        tag().writeTo(packet, TAG_OFFSET);
    }

    private Tagger tag() {
        tagger.start(key).add(packet.getChar(0, BIG_ENDIAN));
        for (int offset = RUN_OFFSET; offset < TAG_OFFSET; offset += Long.BYTES) {
            tagger.add(packet.getLong(offset, BIG_ENDIAN));
        }
        return tagger;
    }

    long run() {
        return packet.getLong(RUN_OFFSET, BIG_ENDIAN);
    }

    long attempt() {
        return packet.getLong(ATTEMPT_OFFSET, BIG_ENDIAN);
    }

    /** Returns one end's seal for the tunnel that {@link #packet} describes. */
    TunnelSeal seal(boolean server) {
        byte[] numbers = new byte[TAG_OFFSET - RUN_OFFSET];
        packet.getBytes(RUN_OFFSET, numbers);
        byte[] fromServer = Secrets.hash(key, numbers, new byte[] {'s'});
        byte[] fromGateway = Secrets.hash(key, numbers, new byte[] {'g'});
        return server ? new TunnelSeal(fromServer, fromGateway) : new TunnelSeal(fromGateway, fromServer);
    }
}
