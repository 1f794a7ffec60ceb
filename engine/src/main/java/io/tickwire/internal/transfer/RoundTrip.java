package io.tickwire.internal.transfer;

import io.tickwire.internal.support.Time;

/** The time from handing a segment to a link until its acknowledgement, and the waits that follow from it. */
final class RoundTrip {
    private static final int MAX_REORDER_QUARTERS = 8;

    private final long minResendNs;
    private long smoothedNs;
    private long deviationNs;
    private long minNs = Time.NEVER;
    private int reorderQuarters = 1;
    private long widenedNs;

    RoundTrip(long minResendNs) {
        this.minResendNs = minResendNs;
    }

    /** Smooths as RFC 6298 does. */
    void sample(long sampleNs) {
        if (minNs == Time.NEVER) {
            smoothedNs = sampleNs;
            deviationNs = sampleNs / 2;
        }
        minNs = Math.min(minNs, sampleNs);
        deviationNs += (Math.abs(sampleNs - smoothedNs) - deviationNs) / 4;
        smoothedNs += (sampleNs - smoothedNs) / 8;
    }

    long resendTimeoutNs() {
        return Math.max(minResendNs, smoothedNs + Math.max(4 * deviationNs, 2 * SegmentReceiver.ACK_DELAY_NS));
    }

    /** Returns how long an overtaken segment may still turn up. */
    long reorderAllowanceNs() {
        return (minNs == Time.NEVER ? minResendNs : Math.max(minNs, Time.MILLISECOND_NS)) * reorderQuarters / 4;
    }

    /** Tells whether an acknowledgement this soon after a resend is more likely that of an earlier copy. */
    boolean isTooSoon(long elapsedNs) {
        return elapsedNs < smoothedNs * 3 / 4;
    }

    /** Tells whether an acknowledgement this soon after a resend can only be that of an earlier copy. */
    boolean isImpossiblySoon(long elapsedNs) {
        return elapsedNs < Math.min(minNs, smoothedNs);
    }

    /** Widens the allowance, at most once a round trip, because a segment given up as lost did arrive. */
    void onFalseLoss(long nowNs) {
        if (nowNs - widenedNs > smoothedNs) {
            widenedNs = nowNs;
            reorderQuarters = Math.min(MAX_REORDER_QUARTERS, reorderQuarters + 1);
        }
    }
}
