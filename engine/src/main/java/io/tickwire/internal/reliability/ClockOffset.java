package io.tickwire.internal.reliability;

import io.tickwire.internal.support.SlewedClock;
import io.tickwire.internal.support.Time;

/**
 * The peer's clock minus ours, from timed round trips. Neither way can take less than no time, so each trip bounds the
 * offset from both sides. The best bounds come from the quickest trip out and the quickest trip back, which need not be
 * the same one, and their middle is free of jitter. Bounds widen with age to allow for drift, and last for two periods,
 * so that a step too small to contradict them is followed too.
 */
public final class ClockOffset {
    private static final long PERIOD_NS = 4 * Time.SECOND_NS;
    private static final int PERIOD_SAMPLES = 8;
    /** A sample this far outside the bounds shows a step, which drift cannot explain. */
    private static final long STEP_NS = 10 * Time.MILLISECOND_NS;

    private final SlewedClock shown;

    /** The bounds count from here, since a clock may have any value and may wrap. */
    private long originNs;

    // From this period and the last.
    private long lowNs;
    private long highNs;

    // From this period alone.
    private long periodLowNs;
    private long periodHighNs;

    private long periodStartNs;
    private int periodSamples;
    private long sampledNs;

    public ClockOffset(SlewedClock shown) {
        this.shown = shown;
    }

    /**
     * Takes a round trip.
     *
     * @param leastOffsetNs the peer's clock as it sent the answer, less ours as that arrived
     * @param rttNs the trip's time on the network
     */
    public void onSample(long leastOffsetNs, long rttNs, long nowNs) {
        widen(Math.max(0, nowNs - sampledNs) / SlewedClock.DRIFT_PARTS);
        sampledNs = nowNs;
        long sampleNs = leastOffsetNs - originNs;
        boolean step = !shown.isKnown() || isOutside(sampleNs, rttNs, STEP_NS);
        if (step || isOutside(sampleNs, rttNs, 0)) {
            originNs = leastOffsetNs;
            startPeriod(0, rttNs, nowNs);
            lowNs = 0;
            highNs = rttNs;
        } else {
            if (periodSamples >= PERIOD_SAMPLES && nowNs - periodStartNs >= PERIOD_NS) {
                lowNs = periodLowNs;
                highNs = periodHighNs;
                startPeriod(sampleNs, rttNs, nowNs);
            }
            periodLowNs = Math.max(periodLowNs, sampleNs);
            periodHighNs = Math.min(periodHighNs, sampleNs + rttNs);
            lowNs = Math.max(lowNs, periodLowNs);
            highNs = Math.min(highNs, periodHighNs);
        }
        periodSamples++;
        long errorNs = (highNs - lowNs) / 2;
        shown.aimAt(originNs + lowNs + errorNs, errorNs + Time.MICROSECOND_NS, step); // The wire has microseconds.
    }

    private boolean isOutside(long sampleNs, long rttNs, long marginNs) {
        return sampleNs > highNs + marginNs || sampleNs < lowNs - rttNs - marginNs;
    }

    private void widen(long driftNs) {
        lowNs -= driftNs;
        highNs += driftNs;
        periodLowNs -= driftNs;
        periodHighNs += driftNs;
    }

    private void startPeriod(long sampleNs, long rttNs, long nowNs) {
        periodLowNs = sampleNs;
        periodHighNs = sampleNs + rttNs;
        periodStartNs = nowNs;
        periodSamples = 0;
    }
}
