package io.tickwire.internal.nativewire.handshake;

import io.tickwire.codec.handshake.Cookie;
import io.tickwire.codec.handshake.CookiePacket;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.HelloPacket;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.Tagger;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** The server's side of the first round trip, which keeps no state and makes no garbage. */
final class Cookies {
    /** How long a cookie is good. A join is remembered for at least this long, so it cannot be replayed. */
    static final long LIFETIME_NS = 10 * Time.SECOND_NS;

    private final HandshakePackets packets;
    private final byte[] publicKey;
    private final byte[] secret;
    private final int largestDatagramBytes;

    Cookies(ServiceContext context, byte[] publicKey) {
        this.packets = HandshakePackets.of(context);
        this.publicKey = publicKey;
        this.secret = Secrets.random(context.host().random());
        this.largestDatagramBytes = Terms.startBytes(context.settings());
    }

    /**
     * Answers with a cookie. A large hello gets an equally large reply, so the cookie proves that this size passes both
     * ways.
     */
    void onHello(Datagram hello, long nowNs) {
        packets.counters.increment(Count.HANDSHAKE_HELLOS);
        if (HandshakeHeader.version(hello.buffer) != HandshakeHeader.VERSION) {
            replyBare(hello, PacketType.VERSION);
            return;
        }
        int datagramBytes =
                Math.max(HandshakePackets.DEFAULT_DATAGRAM_BYTES, Math.min(hello.length(), largestDatagramBytes));
        int replyBytes =
                datagramBytes > HandshakePackets.DEFAULT_DATAGRAM_BYTES ? datagramBytes : CookiePacket.MIN_BYTES;
        UnsafeBuffer out = packets.out;
        long nonce = HandshakeHeader.nonce(hello.buffer);
        CookiePacket.write(out, nonce, HelloPacket.stamp(hello.buffer), largestDatagramBytes, publicKey, replyBytes);
        Cookie.write(out, datagramBytes, nowNs);
        tag(out, hello.route).writeTo(out, Cookie.TAG_OFFSET);
        packets.send(hello.route, replyBytes);
    }

    /** Tells whether a join holds a live cookie for its address. If not, its sender is told to start again. */
    boolean accept(Datagram join, long nowNs) {
        if (tag(join.buffer, join.route).matches(join.buffer, Cookie.TAG_OFFSET)
                && nowNs - Cookie.issuedNs(join.buffer) < LIFETIME_NS) {
            return true;
        }
        packets.counters.increment(Count.HANDSHAKE_BAD_COOKIES);
        replyBare(join, PacketType.RETRY);
        return false;
    }

    private Tagger tag(DirectBuffer packet, Route route) {
        return packets.tagger
                .start(secret)
                .add(route.remote)
                .add(HandshakeHeader.nonce(packet))
                .add(Cookie.datagramBytes(packet))
                .add(Cookie.issuedNs(packet));
    }

    private void replyBare(Datagram request, PacketType type) {
        HandshakeHeader.write(packets.out, type, HandshakeHeader.nonce(request.buffer));
        packets.send(request.route, HandshakeHeader.BARE_PACKET_BYTES);
    }
}
