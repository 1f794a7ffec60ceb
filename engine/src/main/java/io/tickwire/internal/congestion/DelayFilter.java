package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/**
 * Finds the queue in a series of delays. Only differences count, so the delays may include any offset between two
 * clocks.
 *
 * <p>The least delay ever seen would be a poor base on a jittery link, where every later sample would look like a
 * queue. So the base is the least that the smoothed delay plus twice the noise has been lately.
 */
final class DelayFilter {
    private static final double MS = Time.MILLISECOND_NS;
    /** The mean spans this long, plus several times the noise, so that a noisy link is judged on more samples. */
    private static final double SMOOTHING_NS = 25 * MS;

    private static final double SMOOTHING_PER_NOISE = 6;
    private static final int MAX_SMOOTHED_SAMPLES = 32;
    private static final int NOISE_SAMPLES = 16;
    /** A step counts for this much noise at most, so that one outage does not hide queues for long. */
    private static final double MAX_STEP_NS = 15 * MS;
    /** With fewer samples the noise is unknown, and is taken to be large. */
    private static final int WARM_SAMPLES = 8;
    /** The base looks back one to two of these, so that it follows a drifting clock and a change of route. */
    private static final long BASE_PERIOD_NS = 5 * Time.SECOND_NS;

    private static final double LEAP_NS = 5 * MS;

    private long originNs;
    private long samples;
    private long lastSentNs;
    private long leapSentNs;
    private double lastNs;
    private double meanNs;
    private double noiseNs;
    private double baseNs;
    private double periodBaseNs = Double.MAX_VALUE;
    private long periodEndNs;

    void onSample(long sentNs, long sampleNs) {
        originNs = samples++ == 0 ? sampleNs : originNs;
        double delayNs = (double) (sampleNs - originNs);
        double gapNs = (double) (sentNs - lastSentNs);
        double gain = Math.min(0.5, gapNs / (SMOOTHING_NS + SMOOTHING_PER_NOISE * noiseNs));
        meanNs += (delayNs - meanNs) * Math.max(gain, 1.0 / Math.min(samples, MAX_SMOOTHED_SAMPLES));

        if (samples > 1) { // Jitter shows in the steps from one sample to the next, and a queue hardly does.
            noiseNs += (Math.min(Math.abs(delayNs - lastNs), MAX_STEP_NS) - noiseNs)
                    / Math.min(samples - 1, NOISE_SAMPLES);
        }
        if (delayNs - lastNs > LEAP_NS + gapNs / 2) { // Even half as much again as the link carries queues more slowly.
            leapSentNs = sentNs;
        }
        lastNs = delayNs;
        lastSentNs = sentNs;
        if (sentNs >= periodEndNs) {
            baseNs = periodBaseNs;
            periodBaseNs = Double.MAX_VALUE;
            periodEndNs = sentNs + BASE_PERIOD_NS;
        }
        double ceilingNs = ceilingNs() + (samples < WARM_SAMPLES ? MAX_STEP_NS : 0);
        periodBaseNs = Math.min(periodBaseNs, ceilingNs);
        baseNs = Math.min(baseNs, ceilingNs);
    }

    private double ceilingNs() {
        return meanNs + 2 * noiseNs;
    }

    /** Goes by the last sample alone. */
    void forgetMean() {
        meanNs = lastNs;
    }

    /** Takes the present delay as the path's own. */
    void rebase() {
        baseNs = ceilingNs();
        periodBaseNs = baseNs;
    }

    /** Returns the smoothed queue, or less if the last sample shows that it has gone. */
    double queueNs() {
        return Math.max(0, Math.min(meanNs, lastNs + noiseNs) - baseNs);
    }

    /** Tells whether the delay is as low as it has lately been, so that there can be no queue. */
    boolean isNearLeast() {
        return ceilingNs() <= baseNs + Time.MILLISECOND_NS && lastNs <= baseNs + Time.MILLISECOND_NS;
    }

    /** Returns the queue that the last sample met. */
    double latestQueueNs() {
        return Math.max(0, lastNs - baseNs);
    }

    double latestNs() {
        return lastNs;
    }

    double noiseNs() {
        return noiseNs;
    }

    /** Returns when the last datagram was sent whose delay rose faster than overload would explain. */
    long leapSentNs() {
        return leapSentNs;
    }
}
