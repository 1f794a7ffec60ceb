package io.tickwire.internal.transfer.send;

import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.internal.support.LongRing;
import io.tickwire.internal.support.Time;
import java.util.BitSet;

/**
 * Finds the lost segments of one transfer. A segment is lost when one sent after it has arrived and the reordering
 * allowance has passed, as in RACK (RFC 8985). Time alone proves nothing, so a queue or a slow peer causes no resend.
 *
 * <p>Invariant: each segment that is sent and not acknowledged is in exactly one of the three rings.
 */
final class SegmentLossDetector {
    static final int NONE = -1;

    // An entry is | microseconds since the start (47 bits) | resent (1 bit) | segment (16 bits) |.
    private static final int TIME_SHIFT = 17;
    private static final long RESENT = 1 << 16;
    private static final long GONE = -1;

    private final LossTimeouts lossTimeouts;
    private final long startNs;
    private final BitSet acknowledged;

    /** In the order sent, each with the time of sending. */
    private final LongRing onTheWay = new LongRing(0);

    /** Each with the time when it was overtaken. */
    private final LongRing overtaken = new LongRing(0);

    private final LongRing lost = new LongRing(0);
    private int sentCount;
    private int acknowledgedCount;
    private int firstMissing;

    SegmentLossDetector(int segmentCount, LossTimeouts lossTimeouts, long nowNs) {
        this.lossTimeouts = lossTimeouts;
        this.startNs = nowNs;
        this.acknowledged = new BitSet(segmentCount);
    }

    /** Returns how many segments were sent at least once, which is also the number of the next. */
    int sentCount() {
        return sentCount;
    }

    int acknowledgedCount() {
        return acknowledgedCount;
    }

    int firstMissing() {
        return firstMissing;
    }

    boolean isAcknowledged(int segment) {
        return acknowledged.get(segment);
    }

    /** Returns how many segments may still be on their way. */
    int size() {
        return sentCount - acknowledgedCount - lost.size();
    }

    int nextLost() {
        return lost.size() == 0 ? NONE : segmentOf(lost.get(lost.first()));
    }

    /** Returns the unacknowledged segment that was sent last. Whichever copy of it arrives, all others went before. */
    int newest() {
        for (long i = onTheWay.end() - 1; i >= onTheWay.first(); i--) {
            if (onTheWay.get(i) != GONE) {
                return segmentOf(onTheWay.get(i));
            }
        }
        return NONE;
    }

    /** Records the sending of {@link #nextLost()}, or of segment {@link #sentCount()}. */
    void onSent(int segment, long nowNs) {
        if (segment == sentCount) {
            sentCount++;
            onTheWay.add(entry(segment, nowNs));
        } else {
            lost.removeFirst();
            onTheWay.add(entry(segment, nowNs) | RESENT);
        }
    }

    /**
     * Takes an acknowledgement, and tells whether it covered any new segment.
     *
     * @param probe a segment that was sent again after a timeout, so that its round trip is unknown
     */
    boolean onAcknowledgement(AcknowledgementFlyweight packet, int probe, long nowNs) {
        int news = 0;
        for (int n = packet.nextArrived(firstMissing); n >= 0 && n < sentCount; n = packet.nextArrived(n + 1)) {
            if (!acknowledged.get(n)) {
                acknowledged.set(n);
                news++;
            }
        }
        if (news == 0) {
            return false;
        }
        acknowledgedCount += news;
        firstMissing = acknowledged.nextClearBit(firstMissing);
        int falselyLost = removeAcknowledged(lost);
        if (falselyLost > 0) {
            lossTimeouts.onFalseLoss(nowNs);
        }
        overtakeBelow(settle(news - falselyLost - removeAcknowledged(overtaken), probe, nowNs), nowNs);
        return true;
    }

    /** Declares lost the overtaken segments whose allowance has passed, and returns when the next one's will. */
    long findLosses(long nowNs) {
        while (overtaken.size() > 0) {
            long dueNs = timeOf(overtaken.get(overtaken.first())) + lossTimeouts.reorderAllowanceNs();
            if (dueNs > nowNs) {
                return dueNs;
            }
            lost.add(overtaken.removeFirst());
        }
        return Time.NEVER;
    }

    /** Declares every unacknowledged segment lost. */
    void loseAll(long nowNs) {
        overtakeBelow(onTheWay.end(), nowNs);
        findLosses(Time.NEVER);
    }

    /**
     * Marks newly acknowledged entries as gone, and returns the index below which all others were overtaken. An
     * acknowledgement that comes too soon after a resend is for an earlier copy, so it overtakes nothing.
     */
    private long settle(int count, int probe, long nowNs) {
        long arrivedEnd = onTheWay.first();
        long sampleNs = -1;
        int left = count;
        for (long i = onTheWay.first(); left > 0; i++) {
            long entry = onTheWay.get(i);
            if (entry == GONE || !acknowledged.get(segmentOf(entry))) {
                continue;
            }
            left--;
            onTheWay.set(i, GONE);
            long elapsedNs = nowNs - timeOf(entry);
            if ((entry & RESENT) == 0) {
                arrivedEnd = i + 1;
                sampleNs = segmentOf(entry) == probe ? -1 : elapsedNs;
            } else if (!lossTimeouts.isTooSoon(elapsedNs)) {
                arrivedEnd = i + 1;
            } else if (lossTimeouts.isImpossiblySoon(elapsedNs)) {
                lossTimeouts.onFalseLoss(nowNs);
            }
        }
        if (sampleNs >= 0) {
            lossTimeouts.onSample(sampleNs);
        }
        return arrivedEnd;
    }

    private void overtakeBelow(long index, long nowNs) {
        while (onTheWay.first() < index) {
            long entry = onTheWay.removeFirst();
            if (entry != GONE) {
                overtaken.add(entry(segmentOf(entry), nowNs));
            }
        }
    }

    private int removeAcknowledged(LongRing ring) {
        int before = ring.size();
        for (int i = 0; i < before; i++) {
            long entry = ring.removeFirst();
            if (!acknowledged.get(segmentOf(entry))) {
                ring.add(entry);
            }
        }
        return before - ring.size();
    }

    private long entry(int segment, long nowNs) {
        return ((nowNs - startNs) / Time.MICROSECOND_NS) << TIME_SHIFT | segment;
    }

    private long timeOf(long entry) {
        return startNs + (entry >> TIME_SHIFT) * Time.MICROSECOND_NS;
    }

    private static int segmentOf(long entry) {
        return (int) entry & 0xFFFF;
    }
}
