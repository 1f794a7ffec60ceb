package io.tickwire.internal.nativewire;

import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.Rhythm;

/**
 * Lets an ACK wait for the game's next tick while both ends tick, which saves it a datagram of its own. Each end sees
 * both rhythms, and so knows how long the other may wait.
 */
final class AckRides {
    final Rhythm own = new Rhythm();
    final Rhythm peer = new Rhythm();
    private final boolean agreed;

    AckRides(boolean agreed) {
        this.agreed = agreed;
    }

    /** Returns how long the ACK may wait for a datagram that has just come. */
    long ownDelayNs(long nowNs) {
        return delayNs(own.lastNs() + own.patienceNs() - nowNs);
    }

    /** Returns the longest that the peer may hold an ACK. */
    long peerDelayNs() {
        return delayNs(peer.patienceNs());
    }

    private long delayNs(long untilTickNs) {
        boolean ticking = agreed && Math.max(own.gapNs(), peer.gapNs()) <= Rhythm.MAX_GAP_NS;
        return Math.max(NetworkPath.ACK_DELAY_NS, ticking ? untilTickNs : 0);
    }
}
