package io.tickwire.internal.nativewire.handshake;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.Cookie;
import io.tickwire.codec.handshake.CookiePacket;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.HelloPacket;
import io.tickwire.codec.handshake.JoinPacket;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.security.keys.TextForm;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of the first round trip: it gets a cookie and finds the datagram size. Nothing here is
 * authenticated, so a failure is only tentative for a moment, in which a good reply from the real server overrules it.
 */
final class HelloExchange {
    static final long OVERRULE_NS = 250 * Time.MILLISECOND_NS;

    private static final long PROBE_SLACK_NS = 30 * Time.MILLISECOND_NS;
    private static final int PROBES = 4;

    /** What a cookie packet gave. A plaintext server's key has no bytes. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record CookieReply(byte[] prologue, byte[] serverKey, int datagramBytes, long rttNs) {}

    /**
     * A cookie that took longer has waited out a freeze of this end. It is about to expire, and times no round trip.
     */
    private static final long MAX_RTT_NS = 5 * Time.SECOND_NS;

    private final HandshakePackets packets;
    private final Ticket ticket;
    private final Route route;
    private final long startNs;
    private final HandshakeBackoff hellos;
    private final long nonce;
    private int wantedBytes;
    private @Nullable CookieReply reply;
    private @Nullable CloseReason failure;
    private long settleNs = Time.NEVER;
    private long probeIntervalNs;
    private long nextProbeNs;

    HelloExchange(HandshakePackets packets, Ticket ticket, Route route, long nonce, int wantedBytes, long startNs) {
        this.packets = packets;
        this.ticket = ticket;
        this.route = route;
        this.nonce = nonce;
        this.wantedBytes = wantedBytes;
        this.startNs = startNs;
        hellos = new HandshakeBackoff(startNs, 0);
    }

    long nonce() {
        return nonce;
    }

    void onVersion(DirectBuffer packet, long nowNs) {
        String text = "the server speaks wire version " + HandshakeHeader.version(packet) + " and the client "
                + HandshakeHeader.VERSION;
        failTentatively(HandshakeBodies.reason(Cause.INCOMPATIBLE, text), nowNs);
    }

    void onCookie(DirectBuffer packet, long nowNs) {
        byte[] serverKey = CookiePacket.publicKey(packet);
        CloseReason refused = reasonToRefuse(serverKey);
        if (refused != null) {
            failTentatively(refused, nowNs);
            return;
        }
        int bytes = Cookie.datagramBytes(packet);
        long stampNs = CookiePacket.stamp(packet);
        boolean tried = bytes == HandshakePackets.DEFAULT_DATAGRAM_BYTES || bytes == packet.capacity();
        int bestBytes = reply == null ? HandshakePackets.DEFAULT_DATAGRAM_BYTES - 1 : reply.datagramBytes;
        if (!tried
                || bytes <= bestBytes
                || bytes > wantedBytes
                || stampNs < 0
                || stampNs > nowNs - startNs
                || nowNs - startNs - stampNs > MAX_RTT_NS) {
            packets.counters.increment(Count.HANDSHAKE_IGNORED);
            return;
        }
        long rttNs = nowNs - startNs - stampNs;
        reply = new CookieReply(JoinPacket.prologue(packet), serverKey, bytes, rttNs);
        failure = null;
        wantedBytes = Math.min(wantedBytes, CookiePacket.largestDatagramBytes(packet));
        long probingNs = bytes >= wantedBytes ? 0 : 2 * rttNs + PROBE_SLACK_NS;
        settleNs = nowNs + probingNs;
        probeIntervalNs = probingNs / PROBES;
        nextProbeNs = nowNs;
    }

    private @Nullable CloseReason reasonToRefuse(byte[] serverKey) {
        if (ticket.isPlaintext() != (serverKey.length == 0)) {
            return HandshakeBodies.reason(
                    Cause.INCOMPATIBLE,
                    ticket.isPlaintext()
                            ? "the server encrypts and the client asked for plaintext"
                            : "the server speaks plaintext and the client asked for encryption");
        }
        return ticket.serverKey()
                .filter(pinned -> !Arrays.equals(pinned.bytes(), serverKey))
                .map(pinned -> "the server shows " + TextForm.SERVER_PUBLIC.encode(serverKey) + ", not " + pinned)
                .map(text -> HandshakeBodies.reason(Cause.WRONG_KEY, text))
                .orElse(null);
    }

    private void failTentatively(CloseReason reason, long nowNs) {
        if (reply == null && failure == null) {
            failure = reason;
            settleNs = nowNs + OVERRULE_NS;
        } else {
            packets.counters.increment(Count.HANDSHAKE_IGNORED);
        }
    }

    /** Tells whether the round trip is over, with either a cookie or a failure that nothing overruled. */
    boolean isSettled(long nowNs) {
        return nowNs >= settleNs;
    }

    @Nullable
    CookieReply reply() {
        return reply;
    }

    @Nullable
    CloseReason failure() {
        return failure;
    }

    /** Sends what is due, and returns when it next has work. */
    long doWork(long nowNs) {
        if (reply != null) {
            if (nowNs >= nextProbeNs) {
                sendHello(wantedBytes, nowNs);
                nextProbeNs = nowNs + probeIntervalNs;
            }
            return Math.min(nextProbeNs, settleNs);
        }
        if (hellos.take(nowNs)) {
            if (wantedBytes > HandshakePackets.DEFAULT_DATAGRAM_BYTES) {
                sendHello(wantedBytes, nowNs); // Sent first, so that its cookie is the first back if it passes.
            }
            sendHello(HelloPacket.MIN_BYTES, nowNs);
        }
        return Math.min(hellos.dueNs(), settleNs);
    }

    private void sendHello(int packetBytes, long nowNs) {
        HelloPacket.write(packets.out, nonce, nowNs - startNs, packetBytes);
        packets.send(route, packetBytes);
    }
}
