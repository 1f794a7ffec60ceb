package io.tickwire.internal.reliability;

import io.tickwire.internal.support.Time;

/** Which reliable blocks have arrived, and when each gap is to be reported. */
public final class ReceiveWindow {
    /** Between reports, a gap waits its age divided by this. So a peer that never fills it causes few NAKs. */
    private static final int AGE_DIVISOR = 4;
    /** The most gaps that one report names. */
    public static final int MAX_NAK_RANGES = 64;

    private final LossList losses = new LossList();
    private final ReorderAllowance reordering = new ReorderAllowance();
    private final int windowBlocks;
    private long next;
    /** What the peer says that it sent, once it has ended. */
    private long finalSequence;

    private long nakDueNs = Time.NEVER;

    public ReceiveWindow(long firstSequence, int windowBlocks) {
        this.next = firstSequence;
        this.windowBlocks = windowBlocks;
    }

    /** Returns the lowest sequence that has neither arrived nor been dropped. */
    public long cumulative() {
        return losses.isEmpty() ? next : losses.first(0);
    }

    /** Returns the sequence after the highest seen. */
    public long next() {
        return next;
    }

    /** Takes the sequence after the last block that the peer sent. */
    public void onFinal(long sequence) {
        finalSequence = sequence;
    }

    /** Tells whether a block is known to have been sent and has not arrived. */
    public boolean isMissingBlocks() {
        return cumulative() < Math.max(next, finalSequence);
    }

    public boolean isBeyondWindow(long sequence) {
        return sequence - cumulative() >= windowBlocks;
    }

    public boolean isDuplicate(long sequence) {
        return sequence < next && losses.rangeOf(sequence) < 0;
    }

    /**
     * Notes a block that is new and within the window, or its drop request.
     *
     * @param original whether it is known to be the first copy, so that filling a gap means reordering
     */
    public void onArrival(long sequence, boolean original, RttEstimator rtt, long nowNs) {
        if (sequence < next) {
            if (original) {
                reordering.onLate(nowNs - losses.sinceNs(losses.rangeOf(sequence)), rtt, nowNs);
            }
            losses.remove(sequence);
            return;
        }
        if (sequence > next) {
            long dueNs = nowNs + reordering.allowanceNs(rtt, nowNs);
            losses.append(next, sequence - 1, nowNs, dueNs);
            nakDueNs = losses.rangeCount() == 1 ? dueNs : Math.min(nakDueNs, dueNs);
        }
        next = sequence + 1;
    }

    /** Returns when {@link #takeDueGaps} may next have something. */
    public long nakDueNs() {
        return losses.isEmpty() ? Time.NEVER : nakDueNs;
    }

    /**
     * Copies the gaps that are due into {@code ranges} as pairs of first and last, and returns how many fit. They fall
     * due again once their repair should have come.
     */
    public int takeDueGaps(RttEstimator rtt, long nowNs, long[] ranges) {
        int count = 0;
        nakDueNs = Time.NEVER;
        for (int range = 0; range < losses.rangeCount(); range++) {
            if (losses.dueNs(range) <= nowNs && 2 * count < ranges.length) {
                ranges[2 * count] = losses.first(range);
                ranges[2 * count + 1] = losses.last(range);
                count++;
                long ageNs = nowNs - losses.sinceNs(range);
                losses.setDueNs(range, nowNs + Math.max(rtt.timeoutNs(), ageNs / AGE_DIVISOR));
            }
            nakDueNs = Math.min(nakDueNs, losses.dueNs(range));
        }
        return count;
    }
}
