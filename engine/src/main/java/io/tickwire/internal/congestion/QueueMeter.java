package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/** The path's round trip when empty, and the queue that stands on top of it. */
final class QueueMeter {
    /** The base is the least sample of this period and the one before, so that it follows a change of route. */
    private static final long BASE_PERIOD_NS = 15 * Time.SECOND_NS;

    private static final long MIN_STANDING_NS = 20 * Time.MILLISECOND_NS;
    private static final int MIN_STANDING_SAMPLES = 3;

    /** ACKs closer than this came in one bunch. */
    private static final long MIN_STEP_NS = Time.MILLISECOND_NS / 2;

    private static final long MAX_STEP_NS = 40 * Time.MILLISECOND_NS;

    private long baseNs;
    private long periodMinNs = Time.NEVER;
    private long periodEndNs;
    private long latestNs;
    private long sampledNs;
    private long ackStepNs;

    // The unbroken run of samples above the target. Jitter and batching break it; only a queue does not.
    private int runSamples;
    private long runStartNs;
    private long runEndNs;
    private long runMinNs;

    QueueMeter(long handshakeRttNs) {
        baseNs = handshakeRttNs;
        latestNs = handshakeRttNs;
    }

    void onRtt(long rttNs, boolean loaded, long nowNs) {
        long stepNs = nowNs - sampledNs;
        if (loaded && stepNs >= MIN_STEP_NS && stepNs < baseNs + MAX_STEP_NS) {
            ackStepNs += (Math.min(stepNs, MAX_STEP_NS) - ackStepNs) / 8;
        }
        sampledNs = nowNs;
        if (nowNs >= periodEndNs) {
            baseNs = periodMinNs;
            periodMinNs = Time.NEVER;
            periodEndNs = nowNs + BASE_PERIOD_NS;
        }
        periodMinNs = Math.min(periodMinNs, rttNs);
        baseNs = Math.min(baseNs, rttNs);
        latestNs = rttNs;
    }

    /** Holds the latest sample against a target, and tells whether it is above. */
    boolean checkAbove(long targetNs, long nowNs) {
        if (latestNs - baseNs <= targetNs) {
            runSamples = 0;
            return false;
        }
        if (runSamples++ == 0) {
            runStartNs = nowNs;
            runMinNs = latestNs;
        }
        runEndNs = nowNs;
        runMinNs = Math.min(runMinNs, latestNs);
        return true;
    }

    /** Returns the queueing delay that has stood above the target for long enough to be real, or 0. */
    long standingNs() {
        boolean standing = runSamples >= MIN_STANDING_SAMPLES && runEndNs - runStartNs >= MIN_STANDING_NS;
        return standing ? runMinNs - baseNs : 0;
    }

    void restartRun() {
        runSamples = 0;
    }

    /** Takes a longer round trip as the path's own. */
    void rebase(long rttNs) {
        baseNs = rttNs;
        periodMinNs = rttNs;
        runSamples = 0;
    }

    /** Returns the usual time between bunches of ACKs under load. */
    long ackStepNs() {
        return ackStepNs;
    }

    long baseNs() {
        return baseNs;
    }

    long latestNs() {
        return latestNs;
    }
}
