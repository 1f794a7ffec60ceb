package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/**
 * Tells a full uplink from the players' own loss. Connections that send together do so in a random order, so only a
 * link that they share can lose more of a batch's tail than of its head.
 */
final class TailLoss {
    /** The players' own loss gets the score here once in 3 x 10^7 times. As many losses of heads clear the uplink. */
    private static final int PROOF = 36;

    /** A server that answers each message as it comes has no batches, so they are made while loss is unexplained. */
    private static final long BATCH_GAP_NS = 10 * Time.MILLISECOND_NS;

    private static final double UNEXPLAINED_SHARE = 0.075;

    private int score;
    private int headLosses;
    private long startNs;
    private double lossShare;
    private double clearedShare;
    private long batchGapNs;

    void onLost(Uplink.Place place, long sentNs) {
        if (sentNs > startNs && place == Uplink.Place.TAIL) {
            score++;
        } else if (sentNs > startNs && place == Uplink.Place.HEAD) {
            score = Math.max(0, score - 2);
            headLosses++;
        }
    }

    boolean isProven() {
        return score >= PROOF;
    }

    /** Forgets what was sent before a cut. */
    void restart(long nowNs) {
        score = 0;
        headLosses = 0;
        startNs = nowNs;
    }

    /** Takes a period's share of lost bytes, and whether batches could tell anything. */
    void review(double periodShare, boolean mayGather) {
        lossShare += (periodShare - lossShare) / 4;
        boolean testing = batchGapNs > 0 && headLosses < PROOF;
        if (!testing) {
            clearedShare = batchGapNs == 0
                    ? Math.min(clearedShare, 2 * lossShare)
                    : Math.min(LossClassifier.HEAVY_SHARE, lossShare);
            headLosses = 0;
        }
        batchGapNs = mayGather && lossShare > 1.5 * clearedShare + UNEXPLAINED_SHARE ? BATCH_GAP_NS : 0;
    }

    long batchGapNs() {
        return batchGapNs;
    }
}
