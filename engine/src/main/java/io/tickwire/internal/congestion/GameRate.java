package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/**
 * Decides whether game messages go free or are held to the controller's rate. They go free, at up to twice what the
 * path has delivered, until the path shows that it delivers less than it is sent.
 */
final class GameRate {
    /** Any game may begin at this many bytes a second: snapshots of 3 KB at 60 Hz. */
    private static final double FIRST_RATE = 200_000;

    /** A queue this long that then grows by half as much again is no jitter, stall or change of route. */
    private static final double LONG_QUEUE_NS = 80 * Time.MILLISECOND_NS;

    /** A game that has not had to wait for this long fits the rate, and goes free again. */
    private static final long HOLD_NS = 2 * Time.SECOND_NS;

    /** Repair returns when the game has not had to wait for this long. */
    private static final long ROOM_NS = 250 * Time.MILLISECOND_NS;

    private boolean held;
    private long waitedNs;
    private double leastLongQueueNs = Double.POSITIVE_INFINITY;

    /** A delay that has proved to be another flow's doing, and until when that is believed. */
    private double foreignDelayNs;

    private long foreignUntilNs;

    /** Returns the pace of a free game. Probe pairs bound it, so that a large tick passes a shallow queue. */
    static double freeRate(double bestRate, double pairRate) {
        double rate = Math.max(FIRST_RATE, 2 * bestRate);
        return pairRate == 0 ? rate : Math.max(1.05 * bestRate, Math.min(rate, pairRate));
    }

    /** Tells whether a long queue keeps growing although only game messages are sent. */
    boolean isOverrunning(DelayFilter delay, long sentNs, long bulkSentNs) {
        double queueNs = delay.latestQueueNs();
        boolean foreign = sentNs < foreignUntilNs && delay.latestNs() < foreignDelayNs + LONG_QUEUE_NS;
        boolean suspect = queueNs > LONG_QUEUE_NS && sentNs > bulkSentNs && !foreign;
        leastLongQueueNs = suspect ? Math.min(leastLongQueueNs, queueNs) : Double.POSITIVE_INFINITY;
        return queueNs > leastLongQueueNs + LONG_QUEUE_NS / 2 + 2 * delay.noiseNs();
    }

    /** The game's own return will lengthen another flow's queue, so half as much again is tolerated. */
    void onForeignQueue(DelayFilter delay, long untilNs) {
        foreignDelayNs = delay.latestNs() + delay.queueNs() / 2;
        foreignUntilNs = untilNs;
    }

    void onWaiting(long nowNs) {
        held = isHeld(nowNs);
        waitedNs = nowNs;
    }

    boolean isWaiting(long nowNs) {
        return nowNs - waitedNs < ROOM_NS;
    }

    void hold(long nowNs) {
        held = true;
        waitedNs = nowNs;
    }

    void release() {
        held = false;
    }

    boolean isHeld(long nowNs) {
        return held && nowNs - waitedNs < HOLD_NS;
    }
}
