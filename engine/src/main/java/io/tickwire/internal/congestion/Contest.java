package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/**
 * The way to send while another flow keeps the queue full, and yielding to delay would only starve this one: at a fixed
 * share of the link. A share holds no queue up by itself, so the contest ends when the other flow does.
 */
final class Contest {
    private static final double MAX_SHARE = 0.4;
    private static final double MIN_SHARE = 0.05;
    private static final double SHARE_STEP = 0.04;
    private static final double SHARE_CUT = 0.8;

    /** A round trip that stays level for this long is a longer route, not a queue. */
    private static final long LEVEL_NS = 2 * Time.SECOND_NS;

    private static final int LEVEL_ROUNDS = 8;
    private static final long LEVEL_TOLERANCE_NS = 2 * Time.MILLISECOND_NS;

    private boolean on;
    private double share;
    private long linkBytesPerSecond;
    private long levelRttNs;
    private long levelSinceNs;
    private int levelRounds;

    boolean isOn() {
        return on;
    }

    void begin(long capacityBytesPerSecond) {
        on = true;
        share = MAX_SHARE;
        linkBytesPerSecond = capacityBytesPerSecond;
        levelRttNs = 0;
    }

    void end() {
        on = false;
    }

    double bytesPerSecond() {
        return share * linkBytesPerSecond;
    }

    /** Ends a round; {@code overreached} says that the path did not carry the share. */
    void onRound(long pairBytesPerSecond, boolean overreached) {
        linkBytesPerSecond = pairBytesPerSecond > 0 ? pairBytesPerSecond : linkBytesPerSecond;
        share = overreached ? Math.max(MIN_SHARE, share * SHARE_CUT) : Math.min(MAX_SHARE, share + SHARE_STEP);
    }

    /** Takes a round's least RTT, and tells whether it has been level for long. */
    boolean isLevel(long rttNs, long nowNs) {
        if (Math.abs(rttNs - levelRttNs) > LEVEL_TOLERANCE_NS) {
            levelRttNs = rttNs;
            levelSinceNs = nowNs;
            levelRounds = 0;
        }
        return ++levelRounds >= LEVEL_ROUNDS && nowNs - levelSinceNs >= LEVEL_NS;
    }
}
