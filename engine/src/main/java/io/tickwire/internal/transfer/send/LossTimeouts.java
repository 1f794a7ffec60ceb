package io.tickwire.internal.transfer.send;

import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.receive.SegmentReceiver;

/** How long a sender waits before it takes a segment for lost. Its round trips include the wait in the link's queue. */
final class LossTimeouts {
    private static final int MAX_REORDER_QUARTERS = 8;

    private final long minResendNs;
    private final TransferLink link;
    private RttEstimator rtt = new RttEstimator(1);
    private long minNs = Time.NEVER;
    private int reorderQuarters = 1;
    private long widenedNs;

    LossTimeouts(long minResendNs, TransferLink link) {
        this.link = link;
        this.minResendNs = minResendNs;
    }

    void onSample(long sampleNs) {
        if (minNs == Time.NEVER) {
            rtt = new RttEstimator(sampleNs);
        }
        minNs = Math.min(minNs, sampleNs);
        rtt.onSample(sampleNs);
    }

    long resendTimeoutNs() {
        if (minNs == Time.NEVER) {
            // Transfers of one segment never give a sample.
            return Math.max(minResendNs, 2 * link.rttNs());
        }
        return Math.max(
                minResendNs, rtt.smoothedNs() + Math.max(4 * rtt.deviationNs(), 2 * SegmentReceiver.ACK_DELAY_NS));
    }

    /** Returns how long an overtaken segment may still turn up. */
    long reorderAllowanceNs() {
        return (minNs == Time.NEVER ? minResendNs : Math.max(minNs, Time.MILLISECOND_NS)) * reorderQuarters / 4;
    }

    /** Tells whether an acknowledgement this soon after a resend is more likely that of an earlier copy. */
    boolean isTooSoon(long elapsedNs) {
        return elapsedNs < rtt.smoothedNs() * 3 / 4;
    }

    /** Tells whether an acknowledgement this soon after a resend can only be that of an earlier copy. */
    boolean isImpossiblySoon(long elapsedNs) {
        return elapsedNs < Math.min(minNs, rtt.smoothedNs());
    }

    /** Widens the allowance, at most once a round trip, because a segment given up as lost did arrive. */
    void onFalseLoss(long nowNs) {
        if (nowNs - widenedNs > rtt.smoothedNs()) {
            widenedNs = nowNs;
            reorderQuarters = Math.min(MAX_REORDER_QUARTERS, reorderQuarters + 1);
        }
    }
}
