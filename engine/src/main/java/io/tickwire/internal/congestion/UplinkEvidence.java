package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/** What an endpoint's paths have seen in one period, and so the evidence about the link that they share. */
final class UplinkEvidence {
    /** A queue that even the best-off path meets for a whole period is trouble from this length on. */
    static final double TROUBLE_NS = 2 * Time.MILLISECOND_NS;

    /** Paths seldom meet a queue this long all at once, unless they share it. */
    static final double LONG_QUEUE_NS = 40 * Time.MILLISECOND_NS;

    final LossClassifier gameLoss = new LossClassifier();

    long startNs;
    long deliveredBytes;
    long lostBytes;

    int witnesses;
    int untroubled;
    double leastQueueNs = Double.POSITIVE_INFINITY;

    /** Losses in the tail of a tick less thrice those in its head, since the last cut. */
    int overflowScore;

    long cutNs;
    long troubleNs;

    /** Since when three in four paths have met a queue. */
    long majoritySinceNs = Time.NEVER;

    void beginPeriod(long nowNs) {
        majoritySinceNs = witnesses > 0 && 4 * untroubled <= witnesses ? Math.min(majoritySinceNs, nowNs) : Time.NEVER;
        startNs = nowNs;
        deliveredBytes = 0;
        lostBytes = 0;

        witnesses = 0;
        untroubled = 0;
        leastQueueNs = Double.POSITIVE_INFINITY;
    }

    void onCut(long nowNs) {
        overflowScore = 0;
        cutNs = nowNs;
        gameLoss.restart(nowNs);
    }
}
