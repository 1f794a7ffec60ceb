package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.PathFrame;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.support.Time;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Has a client prove a new address before anything but a challenge is sent there, and answers such challenges. The
 * lowest bit of a challenge says that the IP address changed. A client cannot see that for itself, and must forget what
 * it knew of the old path too.
 */
final class PathValidator implements FrameSource {
    private static final long MIN_CHALLENGE_GAP_NS = 10 * Time.MILLISECOND_NS;
    private static final long NEW_NETWORK = 1;

    private final RandomGenerator random;
    private @Nullable Route candidate;
    private long nonce;
    private long challengedNs;
    private boolean proven;

    private boolean responseDue;
    private long responseNonce;
    private boolean toldOfNewNetwork;

    PathValidator(RandomGenerator random) {
        this.random = random;
    }

    /**
     * Takes the peer's newest datagram, which came from a new address, and tells whether to answer with a challenge.
     * Each challenge needs such a datagram, so that they cannot be used to amplify.
     */
    boolean shouldChallenge(Route from, NetworkPath current, long nowNs) {
        if (nowNs - challengedNs < Math.max(MIN_CHALLENGE_GAP_NS, current.rtt.smoothedNs() / 4)) {
            return false;
        }
        if (candidate == null || !candidate.remote.equals(from.remote)) {
            candidate = from.copy();
            nonce = random.nextLong() << 1 | (current.route.sharesPathWith(from) ? 0 : NEW_NETWORK);
        }
        challengedNs = nowNs;
        return true;
    }

    void writeChallenge(DatagramBuilder out) {
        out.add(PathFrame.write(out.buffer, out.position, Frames.CHALLENGE, nonce));
    }

    void onResponse(Route from, long echoedNonce) {
        if (candidate != null && echoedNonce == nonce && candidate.remote.equals(from.remote)) {
            candidate = null;
            proven = true;
        }
    }

    /** Tells, once, that the last datagram proved the address that it came from. */
    boolean takeProof() {
        boolean proof = proven;
        proven = false;
        return proof;
    }

    void onChallenge(long challenge) {
        toldOfNewNetwork |= challenge != responseNonce && (challenge & NEW_NETWORK) != 0;
        responseDue = true;
        responseNonce = challenge;
    }

    /** Tells, once, that the server has seen this end on another network. */
    boolean takeNewsOfMove() {
        boolean news = toldOfNewNetwork;
        toldOfNewNetwork = false;
        return news;
    }

    @Override
    public long dueNs(long nowNs) {
        return responseDue ? nowNs : Time.NEVER;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        if (responseDue) {
            responseDue = false;
            out.add(PathFrame.write(out.buffer, out.position, Frames.RESPONSE, responseNonce));
        }
    }
}
