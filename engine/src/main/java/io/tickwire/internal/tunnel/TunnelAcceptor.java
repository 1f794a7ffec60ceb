package io.tickwire.internal.tunnel;

import static java.util.Objects.requireNonNull;

import io.tickwire.TunnelKey;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.security.keys.Secrets;
import io.tickwire.internal.security.keys.Tagger;
import io.tickwire.internal.support.Time;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The gateway's end of one server's tunnel. It is handed its time and bytes, so that the simulator can run it too. */
public final class TunnelAcceptor {
    /** What a datagram turned out to be. */
    public enum Event {
        /** A frame for a player, which {@link TunnelFrame} reads. */
        FOR_PLAYER,
        HANDLED,
        OPENED,
        /** Another server with the key asked while the first is alive. */
        TAKEN,
        FORGED,
        REPLAYED
    }

    /** Sends a datagram, which is on loan, from the relay's port. */
    public interface Output {
        void send(Address to, DirectBuffer datagram, int length);
    }

    /** Both ends give a tunnel up after this silence, which is several pings. */
    static final long SILENCE_NS = 3 * Time.SECOND_NS;

    private final TunnelHandshake handshake;
    private final Output output;
    private final byte[] cookieKey;
    private final Tagger cookies = new Tagger();
    private final UnsafeBuffer signal = new UnsafeBuffer(ByteBuffer.allocateDirect(TunnelFrame.OVERHEAD_BYTES));
    private final Address server = new Address();
    private @Nullable TunnelSeal seal;
    private long serverRun;
    private long heardNs;

    /** Every cookie depends on this, so each opens one tunnel at most. */
    private long openings;

    public TunnelAcceptor(TunnelKey key, RandomGenerator random, Output output) {
        this.output = output;
        handshake = new TunnelHandshake(key);
        cookieKey = Secrets.random(random);
    }

    public boolean isOpen(long nowNs) {
        return seal != null && nowNs - heardNs < SILENCE_NS;
    }

    /** Returns where the server last spoke from. */
    public Address server() {
        return server;
    }

    /** Takes exactly one datagram for which {@link TunnelFrame#isTunnels} holds. */
    public Event onDatagram(UnsafeBuffer datagram, Address from, long nowNs) {
        int type = TunnelHandshake.typeOf(datagram);
        if (type == TunnelFrame.TYPE) {
            return onFrame(datagram, from, nowNs);
        } else if (type == TunnelHandshake.CHALLENGE || !handshake.read(datagram)) {
            return Event.FORGED;
        }
        cookies.start(cookieKey).add(openings).add(from).add(handshake.run()).add(handshake.attempt());
        if (type == TunnelHandshake.HELLO) {
            cookies.writeTo(handshake.packet, TunnelHandshake.COOKIE_OFFSET);
            handshake.finish(TunnelHandshake.CHALLENGE);
            output.send(from, handshake.packet, TunnelHandshake.BYTES);
            return Event.HANDLED;
        } else if (!cookies.matches(handshake.packet, TunnelHandshake.COOKIE_OFFSET)) {
            return Event.REPLAYED;
        } else if (isOpen(nowNs) && handshake.run() != serverRun) {
            return Event.TAKEN;
        }
        openings++;
        seal = handshake.seal(false);
        serverRun = handshake.run();
        server.set(from);
        heardNs = nowNs;
        send(TunnelFrame.PING);
        return Event.OPENED;
    }

    private Event onFrame(UnsafeBuffer frame, Address from, long nowNs) {
        TunnelSeal.Verdict verdict = seal == null ? TunnelSeal.Verdict.FORGED : seal.open(frame);
        if (verdict != TunnelSeal.Verdict.AUTHENTIC) {
            return verdict == TunnelSeal.Verdict.FORGED ? Event.FORGED : Event.REPLAYED;
        }
        heardNs = nowNs;
        if (requireNonNull(seal).isNewest(frame)) {
            server.set(from); // Its NAT may have given it another port.
        }
        if (TunnelFrame.kind(frame) == TunnelFrame.PING) {
            send(TunnelFrame.PING);
        } else if (TunnelFrame.kind(frame) == TunnelFrame.GOODBYE) {
            seal = null;
        }
        return TunnelFrame.hasPlayer(frame) ? Event.FOR_PLAYER : Event.HANDLED;
    }

    /** Seals a frame for an open tunnel, and returns its length. */
    public int seal(UnsafeBuffer frame, int payloadBytes) {
        return requireNonNull(seal).seal(frame, payloadBytes);
    }

    private void send(int kind) {
        TunnelFrame.writeSignal(signal, kind);
        output.send(server, signal, seal(signal, 0));
    }
}
