package io.tickwire.internal.reliability;

/** The recent loss rate and its burstiness, from the fate of each datagram in the order sent. */
public final class LossMeter {
    private static final int WINDOW_DATAGRAMS = 512;
    private static final int MIN_DATAGRAMS = 32;
    /** An assumed rate weighs as much as this many datagrams. */
    private static final int ASSUMED_DATAGRAMS = 128;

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

    /** Few enough that a spell of loss shows within a moment. */
    private static final int SPELL_DATAGRAMS = 32;

    /** The recent rate that counts as a spell, and for how many datagrams one is remembered. */
    private static final double SPELL_RATE = 0.06;

    private static final int SPELL_MEMORY_DATAGRAMS = 4096;

    /** On a link that loses in runs, about this share of the losses is followed by another. */
    private static final double RUN_RATE = 0.5;

    // The bounds of the evidence for runs, what counts as enough, and what each datagram that arrives takes from it.
    private static final double MIN_RUN_EVIDENCE = -1;
    private static final double MAX_RUN_EVIDENCE = 10;
    private static final double ENOUGH_RUN_EVIDENCE = 1.5;
    private static final double RUN_EVIDENCE_DECAY = 0.0005;

    /** The log of how much better runs explain the losses than chance does, as in a CUSUM test. */
    private double runEvidence;

    private int spellMemory;
    /** The worst of the remembered spells, and the rate over as long a time. */
    private double spellPeak;

    private double longRate;
    private int longSamples;
    private double recentRate;
    /** The chance of a loss by itself, as it stood when the last run began. */
    private double rateBeforeRun;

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
        weighRun(lost);
        recentRate += (value - recentRate) / SPELL_DATAGRAMS;
        spellMemory = recentRate >= SPELL_RATE ? SPELL_MEMORY_DATAGRAMS : Math.max(0, spellMemory - 1);
        samples = Math.min(samples + 1, WINDOW_DATAGRAMS);
        spellPeak = spellMemory == 0 ? 0 : Math.max(recentRate, spellPeak * (1 - 0.5 / SPELL_MEMORY_DATAGRAMS));
        longSamples = Math.min(longSamples + 1, SPELL_MEMORY_DATAGRAMS);
        longRate += (value - longRate) / longSamples;
        boolean changed = !lost && cleanRun * rateAtLastLoss * (1 - rateAfterLoss) > SURPRISING_CLEAN_LOSSES;
        rate += (value - rate) / (changed ? MIN_DATAGRAMS : samples);
        lossRun = lost ? lossRun + 1 : 0;
        cleanRun = lost ? 0 : cleanRun + 1;
        rateAtLastLoss = lost ? rate : rateAtLastLoss;
    }

    private void weighRun(boolean lost) {
        if (lossRun > 0) {
            runEvidence += Math.log(lost ? RUN_RATE / rateBeforeRun : (1 - RUN_RATE) / (1 - rateBeforeRun));
        } else if (lost) {
            rateBeforeRun = Math.min(RUN_RATE, Math.max(rate, recentRate) + 0.5 / SPELL_DATAGRAMS);
        } else {
            runEvidence -= RUN_EVIDENCE_DECAY;
        }
        runEvidence = Math.max(MIN_RUN_EVIDENCE, Math.min(runEvidence, MAX_RUN_EVIDENCE));
    }

    /** Tells whether losses have come in longer runs than chance explains. This is remembered for minutes. */
    public boolean comesInRuns() {
        return runEvidence >= ENOUGH_RUN_EVIDENCE;
    }

    /**
     * Returns the rate to prepare for. It rises at once in a spell, and remembers the worst one. Both are discounted,
     * since chance alone lifts them on a steady link.
     */
    public double fearedRate() {
        return Math.max(Math.max(rate, recentRate / 2), 0.3 * spellPeak - longRate);
    }

    /** Tells whether losses have lately come close together, so that they may well do so again. */
    public boolean hadSpell() {
        return spellMemory > 0;
    }

    /** Starts from a rate that was measured elsewhere on the same link. */
    public void assume(double knownRate) {
        if (knownRate > 0) {
            rate = knownRate;
            samples = ASSUMED_DATAGRAMS;
        }
    }

    /** Takes the word of the other direction, since a link that loses in runs mostly does so both ways. */
    public void expectRuns() {
        runEvidence = Math.max(runEvidence, ENOUGH_RUN_EVIDENCE + 1);
    }

    public void reset() {
        spellMemory = 0;
        spellPeak = 0;
        runEvidence = 0;
        recentRate = 0;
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
