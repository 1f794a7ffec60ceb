package io.tickwire.internal.congestion;

import io.tickwire.internal.support.Time;

/**
 * Finds out whose a lasting queue is, while the sender all but pauses. If the queue is its own, the link goes on
 * delivering at its full rate until the queue is gone. If delivery falls and the delay stays, it is another flow's
 * queue or a longer route.
 */
final class QueueTrial {
    enum Verdict {
        NONE,
        OWN,
        FOREIGN
    }

    /** The part of the rate that is sent meanwhile. */
    static final double PACE_SHARE = 1.0 / 8;

    private static final long MIN_SPAN_NS = 100 * Time.MILLISECOND_NS;

    private long startNs;

    private long markSentNs;
    private long markArrivalNs;
    private long bytes;

    void begin(long nowNs) {
        startNs = nowNs;
    }

    boolean precedes(long sentNs) {
        return sentNs < startNs;
    }

    void onAcknowledged(int datagramBytes) {
        bytes += datagramBytes;
    }

    /** Takes a datagram's timing. {@code shortNs} is the delay that a datagram can meet with no queue at all. */
    Verdict judge(long sentNs, long arrivalNs, double queueNs, double shortNs, double rate) {
        if (!precedes(sentNs) && sentNs - markSentNs < MIN_SPAN_NS) {
            return Verdict.NONE;
        }

        boolean starved = 3.0 * bytes * Time.SECOND_NS < rate * (arrivalNs - markArrivalNs);
        markSentNs = sentNs;
        markArrivalNs = arrivalNs;
        bytes = 0;
        if (precedes(sentNs)) {
            return Verdict.NONE;
        }
        return queueNs <= shortNs ? Verdict.OWN : starved ? Verdict.FOREIGN : Verdict.NONE;
    }
}
