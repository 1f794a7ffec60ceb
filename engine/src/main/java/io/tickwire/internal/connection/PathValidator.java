package io.tickwire.internal.connection;

import io.tickwire.internal.host.Route;
import io.tickwire.internal.support.Time;
import java.util.random.RandomGenerator;

/** Has a peer prove a new address before anything but a challenge is sent there. */
final class PathValidator {
    private static final long MIN_CHALLENGE_GAP_NS = 10 * Time.MILLISECOND_NS;

    private final Route candidate = new Route();
    private final RandomGenerator random;
    private boolean pending;
    private long nonce;
    private long challengedNs;

    PathValidator(RandomGenerator random) {
        this.random = random;
    }

    /**
     * Takes the peer's newest datagram, which came from a new address, and tells whether to answer with a challenge.
     * Each challenge needs such a datagram, so that they cannot be used to amplify.
     */
    boolean shouldChallenge(Route from, long rttNs, long nowNs) {
        if (nowNs - challengedNs < Math.max(MIN_CHALLENGE_GAP_NS, rttNs / 4)) {
            return false;
        }
        if (!pending || !candidate.remote.equals(from.remote)) {
            pending = true;
            nonce = random.nextLong();
        }
        candidate.set(from);
        challengedNs = nowNs;
        return true;
    }

    long nonce() {
        return nonce;
    }

    /** Tells whether a response proves the address that it came from. */
    boolean isProof(Route from, long echoedNonce) {
        boolean proof = pending && echoedNonce == nonce && candidate.remote.equals(from.remote);
        pending &= !proof;
        return proof;
    }
}
