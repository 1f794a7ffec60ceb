package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/** What an endpoint's paths have seen in one period, and so the evidence about the link that they share. */
final class UplinkEvidence {
    /** Paths seldom meet a queue this long all at once, unless they share it. */
    static final double LONG_QUEUE_NS = 40 * Time.MILLISECOND_NS;

    final LossClassifier gameLoss = new LossClassifier();
    final TailLoss overflow = new TailLoss();

    long startNs;
    long deliveredBytes;
    long lostBytes;
    /** What the paths' own links are known to lose of what they are sent. */
    double ownLossBytes;
    /** The paths that were heard, those of them whose delay counts, and those that met no long queue. */
    int paths;

    int witnesses;
    int unqueued;
    double leastQueueNs = Double.POSITIVE_INFINITY;

    long troubleNs;
    /** Whether the last period proved an overflow, while three in four paths met a long queue. */
    boolean queueIsProven;

    void beginPeriod(long nowNs) {
        startNs = nowNs;
        deliveredBytes = 0;
        lostBytes = 0;
        ownLossBytes = 0;
        paths = 0;
        witnesses = 0;
        unqueued = 0;
        leastQueueNs = Double.POSITIVE_INFINITY;
    }
}
