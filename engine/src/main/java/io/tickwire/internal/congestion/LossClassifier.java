package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/**
 * Tells random loss from congestion by experiment. When loss rises above the link's own, the sender goes below what the
 * path delivered. If the loss then falls, it was congestion. If not, it is the link's own, and the cut is taken back.
 */
final class LossClassifier {
    enum Verdict {
        NONE,
        CUT,
        UNDO
    }

    /** Bulk data takes loss beyond this for congestion, and a game is not tried for less. */
    static final double HEAVY_SHARE = 0.25;

    private static final double MARGIN = 0.015;
    private static final double SIGMAS = 2.5;
    private static final int MIN_LOSSES = 4;

    /** A trial lasts until the old rate would have caused this many losses, so that luck does not decide it. */
    private static final int TRIAL_LOSSES = 10;

    private static final int SAMPLE_DATAGRAMS = 256;

    /** A verdict of congestion stands this long, and a slow flow's trial is decided after this long. */
    private static final long MEMORY_NS = 3 * Time.SECOND_NS;

    private double ownShare;
    private int datagrams;
    private int losses;
    private long sampleStartNs;

    /** The loss before the cut that is on trial, or 0. */
    private double shareBeforeTrial;

    private long congestedUntilNs;

    void onFate(boolean lost, long sentNs) {
        if (sentNs >= sampleStartNs) {
            datagrams++;
            losses += lost ? 1 : 0;
        }
    }

    /** Returns the share that the link loses at any rate. */
    double ownShare() {
        return Math.min(ownShare, HEAVY_SHARE);
    }

    /** Tells whether the sample so far looks bad, so that the rate should not grow until it is judged. */
    boolean isSuspicious() {
        return shareBeforeTrial > 0 || (losses >= 2 && isAbove(ownShare));
    }

    boolean isCongested(long nowNs) {
        return nowNs < congestedUntilNs;
    }

    /** Judges the sample so far. A sender that is not {@code limited} by its rate is a game. */
    Verdict judge(boolean limited, boolean bulk, long nowNs) {
        double share = (double) losses / Math.max(1, datagrams);
        if (shareBeforeTrial > 0) {
            if (datagrams * shareBeforeTrial < TRIAL_LOSSES && nowNs - sampleStartNs < MEMORY_NS) {
                return Verdict.NONE;
            }
            boolean fell = 2 * share < shareBeforeTrial + ownShare();
            ownShare = Math.min(share, fell ? (ownShare + share) / 2 : shareBeforeTrial);
            congestedUntilNs = fell ? nowNs + MEMORY_NS : congestedUntilNs;
            restart(nowNs);
            return fell || (bulk && share > HEAVY_SHARE) ? Verdict.NONE : Verdict.UNDO;
        }
        if (losses >= MIN_LOSSES
                && (limited
                        ? isAbove(bulk ? ownShare() : ownShare)
                        : datagrams > SAMPLE_DATAGRAMS / 5 && isAbove(Math.max(ownShare, HEAVY_SHARE)))) {
            restart(nowNs);
            shareBeforeTrial = share;
            return Verdict.CUT;
        }
        if (datagrams >= SAMPLE_DATAGRAMS) {
            // Under load the link's own share rises slowly, or congestion would creep into it.
            ownShare += (share - ownShare) / (share > ownShare && limited ? 24 : 8);
            restart(nowNs);
        }
        return Verdict.NONE;
    }

    /** Begins a new sample, and drops the trial. A cut for another reason would spoil both. */
    void restart(long nowNs) {
        shareBeforeTrial = 0;
        datagrams = 0;
        losses = 0;
        sampleStartNs = nowNs;
    }

    private boolean isAbove(double share) {
        double variance = Math.max(share, 0.01) * (1 - share) * datagrams;
        return losses > (share + MARGIN) * datagrams + SIGMAS * Math.sqrt(variance);
    }
}
