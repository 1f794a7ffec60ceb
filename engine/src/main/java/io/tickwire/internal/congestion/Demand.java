package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/** Whether the application uses the rate. A rate that it does not use says nothing about the path. */
final class Demand {
    /** Data that waits for less than this is a burst, such as one large message. */
    private static final long BURST_NS = Time.SECOND_NS;

    private long startNs;
    private long blockedNs;

    private boolean blockedInRound;
    private boolean limited;

    /** Notes that data waits, and tells whether that ends a pause of at least {@code pauseNs}. */
    boolean onBlocked(double pauseNs, long nowNs) {
        boolean begins = !isBacklogged() || nowNs - blockedNs > pauseNs;
        startNs = begins ? nowNs : startNs;
        blockedNs = nowNs;

        blockedInRound = true;
        return begins;
    }

    /** Ends a round. Data that only had to wait for its turn at the pacer does not show that the rate is in use. */
    void onRound(boolean sentMuch) {
        limited = blockedInRound && sentMuch;
        blockedInRound = false;
    }

    /** Tells whether the last round used the rate. */
    boolean isLimited() {
        return limited;
    }

    boolean isBacklogged() {
        return limited || blockedInRound;
    }

    boolean isBurst() {
        return blockedNs - startNs < BURST_NS;
    }
}
