package io.tickwire.internal.congestion;

import static io.tickwire.internal.congestion.LowDelayControl.CUT;

/** A rate in bytes a second that connections share. It is cut while there is trouble, and grows until it is lifted. */
final class SharedPace {
    static final double UNLIMITED = Double.POSITIVE_INFINITY;

    /** If cuts bring delivery down to this share, the trouble was not ours. No one cut goes deeper. */
    static final double DEEP_CUT = 0.7;

    /** While the pace is used, it grows in each period by this part of its distance from the last cut. */
    private static final double SEARCH_GAIN = 0.15;

    private static final double MAX_SEARCH_STEP = 0.25;

    /** A pace of this many times what is sent is lifted. */
    private static final double LIFT = 8;

    private double rate = UNLIMITED;
    private double fullRate;
    private double deliveredBeforeCuts;
    private double rateBeforeCuts;

    double rate() {
        return rate;
    }

    boolean isLimited() {
        return rate != UNLIMITED;
    }

    /** Returns the rate, unless it has left the last trouble far enough behind to show that the link is wider. */
    double rateNearTrouble() {
        return CUT * CUT * rate < fullRate ? rate : UNLIMITED;
    }

    /**
     * Cuts to a share of what is delivered. A queue of our own would keep the link busy, so if delivery has fallen with
     * the cuts they are taken back instead, and the answer is false.
     */
    boolean tryCut(double delivered, double share) {
        if (delivered < DEEP_CUT * deliveredBeforeCuts) {
            undo();
            return false;
        }
        if (deliveredBeforeCuts == 0) {
            rateBeforeCuts = rate;
            deliveredBeforeCuts = delivered;
        }
        cut(delivered, share);
        return true;
    }

    void cut(double from, double share) {
        rate = Math.max(LowDelayControl.MIN_BYTES_PER_SECOND, share * from);
        fullRate = Math.max(rate, from);
    }

    void undo() {
        rate = deliveredBeforeCuts == 0 ? rate : rateBeforeCuts;
        deliveredBeforeCuts = 0;
    }

    void scale(double factor) {
        rate *= factor;
    }

    /** Ends a period without trouble. */
    void grow(double sent, double step) {
        double search = sent > CUT * rate ? Math.min(MAX_SEARCH_STEP, SEARCH_GAIN * Math.abs(rate / fullRate - 1)) : 0;
        rate = rate > LIFT * sent ? UNLIMITED : Math.max(DEEP_CUT * sent, rate * (1 + step + search));
        deliveredBeforeCuts = rate < CUT * deliveredBeforeCuts ? deliveredBeforeCuts : 0;
    }
}
