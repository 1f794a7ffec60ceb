package io.tickwire.internal.reliability;

/** The recent loss rate and its burstiness, from the fate of each datagram in the order sent. */
public final class LossMeter {
    private static final int WINDOW_DATAGRAMS = 512;
    private static final int MIN_DATAGRAMS = 32;
    private static final int WINDOW_LOSSES = 128;
    private static final int MIN_LOSSES = 16;

    /**
     * A run of this many losses is an outage. Further ones are ignored, since they say nothing about the link
     * afterwards.
     */
    private static final int OUTAGE_DATAGRAMS = 16;

    /**
     * If a run without loss lasts so long that this many losses were expected, the link has improved and the rate falls
     * faster.
     */
    private static final double SURPRISING_CLEAN_LOSSES = 8;

    private double rate;
    private double rateAfterLoss;
    private double rateAtLastLoss;
    private int samples = MIN_DATAGRAMS;
    private int lossSamples = MIN_LOSSES;
    private int lossRun;
    private long cleanRun;

    public void onFate(boolean lost) {
        if (lost && lossRun >= OUTAGE_DATAGRAMS) {
            return;
        }
        double value = lost ? 1 : 0;
        if (lossRun > 0) {
            lossSamples = Math.min(lossSamples + 1, WINDOW_LOSSES);
            rateAfterLoss += (value - rateAfterLoss) / lossSamples;
        }
        samples = Math.min(samples + 1, WINDOW_DATAGRAMS);
        boolean changed = !lost && cleanRun * rateAtLastLoss * (1 - rateAfterLoss) > SURPRISING_CLEAN_LOSSES;
        rate += (value - rate) / (changed ? MIN_DATAGRAMS : samples);
        lossRun = lost ? lossRun + 1 : 0;
        cleanRun = lost ? 0 : cleanRun + 1;
        rateAtLastLoss = lost ? rate : rateAtLastLoss;
    }

    public void reset() {
        rate = 0;
        rateAfterLoss = 0;
        samples = MIN_DATAGRAMS;
        lossSamples = MIN_LOSSES;
    }

    public double rate() {
        return rate;
    }

    /** Returns the chance that the datagram after a lost one is lost too. */
    public double rateAfterLoss() {
        return rateAfterLoss;
    }
}
