package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/** The rate at which the path has lately delivered, from the bytes acknowledged and their times of arrival. */
final class DeliveryRate {
    /**
     * It is measured over this long and this many datagrams, or thrice as long, so that bunched arrivals average out.
     */
    private static final long SPAN_NS = 100 * Time.MILLISECOND_NS;

    private static final int SPAN_DATAGRAMS = 8;
    /** Marks cover two spans at most. */
    private static final int MARKS = 16;

    /** A mark holds an arrival time, and the bytes delivered by then. */
    private static final int MARK_LONGS = 2;

    private final long[] marks = new long[MARK_LONGS * MARKS];

    private long markCount;
    private long restartNs = Time.NEVER;
    private boolean settled;
    private long deliveredBytes;
    private double bytesPerSecond;

    void onAcknowledged(int bytes) {
        deliveredBytes += bytes;
    }

    /** Leaves out what was sent before now, because the application was too quiet to show what the path carries. */
    void restart(long nowNs) {
        restartNs = Math.min(restartNs, nowNs);
    }

    void onArrival(long sentNs, long arrivalNs, int datagramBytes) {
        if (sentNs >= restartNs) {
            restartNs = Time.NEVER;
            markCount = 0;
            bytesPerSecond = 0;
        }
        if (markCount > 0 && arrivalNs - marks[at(1)] < 2 * SPAN_NS / MARKS && arrivalNs >= marks[at(1)]) {
            return;
        }

        for (int age = 1; age <= Math.min(markCount, MARKS); age++) {
            long spanNs = arrivalNs - marks[at(age)];
            long bytes = deliveredBytes - marks[at(age) + 1];
            bytesPerSecond = spanNs > 0 ? (double) bytes * Time.SECOND_NS / spanNs : bytesPerSecond;

            settled = spanNs >= SPAN_NS;
            if (settled && (bytes >= (long) SPAN_DATAGRAMS * datagramBytes || spanNs >= 3 * SPAN_NS)) {
                break;
            }
        }
        marks[at(0)] = arrivalNs;
        marks[at(0) + 1] = deliveredBytes;

        markCount++;
    }

    private int at(int age) {
        return MARK_LONGS * (int) ((markCount - age) & (MARKS - 1));
    }

    /** Tells whether the rate spans long enough that bunched arrivals cannot have inflated it. */
    boolean isSettled() {
        return settled;
    }

    /** Returns the rate, or 0 before there is one. */
    double bytesPerSecond() {
        return bytesPerSecond;
    }
}
