package io.tickwire.internal.nativewire.handshake;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.Cookie;
import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.JoinBody;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.internal.connection.AddressQuotas;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.security.KeyExchange;
import io.tickwire.internal.security.token.SignedToken;
import io.tickwire.internal.support.TimerHeap;
import java.security.GeneralSecurityException;
import org.jspecify.annotations.Nullable;

/** One cookie's attempt to join, from its first packet until the cookie can no longer be replayed. */
final class Join extends TimerHeap.Timer {
    /** Enough for a very lossy link, and too few for a replayed packet to be a lasting amplifier. */
    private static final int MAX_ANSWERS = 32;

    /** What the join waits for. */
    enum Stage {
        KEY_AGREEMENT,
        TOKEN_DATE,
        /** The journal or the application. The join holds a seat meanwhile. */
        DECISION,
        /** The answer is given, and only repeats of the packet are left to deal with. */
        ANSWERED
    }

    /** What key agreement brought out. The token is null if there was none or it did not verify. */
    record Opened(
            KeyExchange exchange, JoinBody body, @Nullable SignedToken token) {}

    final long serial;
    final long cookieId;
    final Route route;
    final AddressQuotas.Share share;
    final int datagramBytes;

    /** The time from the cookie to the join: a round trip, plus the client's work and any repeats. */
    final long rttBoundNs;

    Stage stage = Stage.KEY_AGREEMENT;

    private final long nonce;
    private final int checksum;
    private @Nullable Opened opened;
    private byte @Nullable [] answer;
    private int answersSent;

    Join(long serial, Datagram packet, AddressQuotas.Share share, long nowNs) {
        this.serial = serial;
        this.share = share;
        cookieId = Cookie.id(packet.buffer);
        route = packet.route.copy();
        datagramBytes = Cookie.datagramBytes(packet.buffer);
        rttBoundNs = nowNs - Cookie.issuedNs(packet.buffer);
        nonce = HandshakeHeader.nonce(packet.buffer);
        checksum = HandshakePackets.checksumOf(packet.buffer);
    }

    boolean isRepeatedBy(Datagram packet) {
        return HandshakePackets.checksumOf(packet.buffer) == checksum;
    }

    void opened(Opened opened) {
        this.opened = opened;
    }

    Opened opened() {
        return requireNonNull(opened);
    }

    /** Seals the one answer, and lets go of the handshake's secrets. */
    void answer(AnswerBody body) {
        try {
            answer = opened().exchange().write(body.encode());
        } catch (GeneralSecurityException e) {
            throw new AssertionError("the same cipher has just opened the join", e);
        }
        opened = null;
        stage = Stage.ANSWERED;
    }

    void sendAnswer(HandshakePackets packets) {
        if (answer != null && answersSent < MAX_ANSWERS) {
            answersSent++;
            sendAnswerTo(route, packets);
        }
    }

    /** Tells whether a repeat from an unproven address can be answered, now or later, with no more than it brought. */
    boolean mayAnswerElsewhere(Datagram repeat) {
        return answer == null
                ? stage != Stage.ANSWERED
                : HandshakeHeader.BARE_PACKET_BYTES + answer.length <= repeat.length();
    }

    void sendAnswerTo(Route target, HandshakePackets packets) {
        if (answer != null) {
            HandshakeHeader.write(packets.out, PacketType.ANSWER, nonce);
            packets.send(target, HandshakeHeader.BYTES, answer);
        }
    }

    /** Stops welcoming a client whose connection is gone. */
    void withdrawAnswer() {
        answer = null;
    }
}
