package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/**
 * The last 16 gaps between datagrams, filtered by their median into a rate. As the arrival window it takes every gap
 * and gives the rate of arrival; as the probe window it takes the gaps within pairs and gives the link's capacity.
 */
public final class RateWindow {
    private static final int SIZE = 16;
    private static final int MIN_SAMPLES = 3;

    private final int tolerance;

    /** Nanoseconds per byte, or 0 for a gap that could not be measured. */
    private final float[] samples = new float[SIZE];

    private long count;

    private RateWindow(int tolerance) {
        this.tolerance = tolerance;
    }

    /** Arrivals come in bunches, so gaps within eight times of the median are averaged, as in UDT. */
    public static RateWindow forArrivals() {
        return new RateWindow(8);
    }

    /** A pair is either right or far off, so only gaps close to the median are averaged. */
    public static RateWindow forProbePairs() {
        return new RateWindow(2);
    }

    /** Adds the gap before a datagram. A gap of 0 could not be measured, and counts as a sample that disagrees. */
    public void add(long gapNs, int bytes) {
        samples[(int) count++ & (SIZE - 1)] = Math.max(0, (float) gapNs / bytes);
    }

    /** Returns how many samples were ever added. */
    public long count() {
        return count;
    }

    /** Returns the rate, or 0 unless more than half of the samples agree. */
    public long bytesPerSecond() {
        int size = (int) Math.min(count, SIZE);
        float median = median(size);
        double sum = 0;
        int agreeing = 0;
        for (int i = 0; i < size; i++) {
            if (samples[i] * tolerance > median && samples[i] < median * tolerance) {
                sum += samples[i];
                agreeing++;
            }
        }
        return agreeing >= MIN_SAMPLES && 2 * agreeing > size ? (long) (Time.SECOND_NS * agreeing / sum) : 0;
    }

    /** Finds the median by counting, which for 16 values needs no scratch array. */
    private float median(int size) {
        float median = 0;
        for (int i = 0; i < size; i++) {
            int smaller = 0;
            for (int j = 0; j < size; j++) {
                smaller += samples[j] < samples[i] ? 1 : 0;
            }
            if (smaller <= size / 2) {
                median = Math.max(median, samples[i]);
            }
        }
        return median;
    }
}
