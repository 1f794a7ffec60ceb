package io.tickwire.internal.transfer.send;

import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.transfer.common.ReceiverCredit;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.file.SegmentSource;
import io.tickwire.transfer.AbortReason;
import org.jspecify.annotations.Nullable;

/**
 * Sends the segments of one payload, or of one part of a file, until all are acknowledged. It resends those that
 * acknowledgements show to be lost. After a timeout it only probes: one segment for each timeout, until an answer
 * comes.
 */
final class SegmentSender {
    enum State {
        /** Each segment goes for the first time, and with them any that acknowledgements show to be lost. */
        SENDING,
        /** All are sent, and the timeout has not passed. */
        WAITING,
        /** The timeout has passed: one segment goes for each timeout, until there is an answer. */
        PROBING,
        /** The answer has come, so the lost segments go again without waiting. */
        RESENDING
    }

    /** The bytes of a source that one transfer sends. */
    record Slice(SegmentSource source, long position, int totalBytes) {}

    /** While segments are held up at this end, a transfer is not given up before this many timeouts in a row. */
    private static final int MIN_TIMEOUTS = 8;

    private final PeerSendBudget budget;
    private final TransferContext context;
    private final int type;
    private final int id;
    private final Slice slice;
    private final ReceiverCredit credit;
    private final int segmentBytes;
    private final int segmentCount;
    private final int span;
    private final SegmentLossDetector losses;

    private State state = State.SENDING;
    private int probe = SegmentLossDetector.NONE;
    private boolean probeDue;
    private long flightBytes;
    private long sentMark;
    private long quietSinceNs;
    private long heardNs;
    private int timeoutsInARow;

    SegmentSender(PeerSendBudget budget, int type, int id, Slice slice, ReceiverCredit credit) {
        this.budget = budget;
        this.context = budget.context;
        this.type = type;
        this.id = id;
        this.slice = slice;
        this.credit = credit;
        segmentBytes = budget.segmentBytes(slice.totalBytes());
        segmentCount = (int) SegmentFlyweight.count(slice.totalBytes(), segmentBytes);
        span = AcknowledgementFlyweight.span(budget.link.maxPacketBytes());
        losses = new SegmentLossDetector(segmentCount, budget.lossTimeouts, context.nowNs);
        quietSinceNs = context.nowNs;
        heardNs = context.nowNs;
    }

    int id() {
        return id;
    }

    int totalBytes() {
        return slice.totalBytes();
    }

    boolean hasSentAll() {
        return losses.sentCount() == segmentCount;
    }

    long acknowledgedBytes() {
        long bytes = (long) losses.acknowledgedCount() * segmentBytes;
        return losses.isAcknowledged(segmentCount - 1)
                ? bytes - ((long) segmentCount * segmentBytes - totalBytes())
                : bytes;
    }

    void onAcknowledgement(AcknowledgementFlyweight packet) {
        heardNs = context.nowNs;
        timeoutsInARow = 0;
        credit.bytes = packet.creditBytes();
        boolean news = losses.onAcknowledgement(packet, probe, context.nowNs);
        if (news) {
            quietSinceNs = context.nowNs;
        }
        if (state == State.PROBING && (news || losses.size() == 0)) {
            probeDue = false;
            if (news && losses.isAcknowledged(probe) && losses.newest() == SegmentLossDetector.NONE) {
                losses.loseAll(context.nowNs);
            }
            state = State.RESENDING;
        }
        settle();
    }

    /** Checks the timers, and returns a reason if the receiver has been silent for too long. */
    @Nullable
    AbortReason tick() {
        context.tickBy(losses.findLosses(context.nowNs));
        settle();
        if (state != State.PROBING && losses.size() == 0 && next() != SegmentLossDetector.NONE) {
            // Nothing is in flight, so silence is not the receiver's fault: this end waits for its turn or its disk.
            quietSinceNs = context.nowNs;
            heardNs = context.nowNs;
        } else if (probeDue || !budget.hasLeft(sentMark)) {
            // The receiver cannot answer segments that are still queued here, so that wait is not counted as silence.
            // If it answers no other transfer either, each timeout in a row uses up a share of the give-up time.
            quietSinceNs = context.nowNs;
            heardNs = Math.max(heardNs, budget.heardNs);
            if (timeoutsInARow < MIN_TIMEOUTS) {
                heardNs = Math.max(heardNs, context.nowNs - context.giveUpNs * timeoutsInARow / MIN_TIMEOUTS);
            }
        } else if (context.isDue(quietSinceNs + resendTimeoutNs())) {
            context.counters.increment(Count.TRANSFER_TIMEOUTS);
            timeoutsInARow++;
            state = State.PROBING;
            probe = chooseProbe();
            probeDue = true;
        }
        return context.silence(heardNs);
    }

    /** Round trips include the wait in a slow link's queue, which could put the first probe after the give-up. */
    private long resendTimeoutNs() {
        return Math.min(budget.lossTimeouts.resendTimeoutNs(), Math.max(context.minResendNs, context.giveUpNs / 2));
    }

    /** Sends what the credit and the budget allow, and returns the number of segments. */
    int send() {
        if (state == State.PROBING) {
            if (!probeDue || !transmit(probe)) {
                return 0;
            }
            probeDue = false;
            if (probe == losses.sentCount() || probe == losses.nextLost()) {
                losses.onSent(probe, context.nowNs);
                settle();
            }
            return 1;
        }
        int sent = 0;
        for (int segment; (segment = next()) != SegmentLossDetector.NONE && transmit(segment); sent++) {
            losses.onSent(segment, context.nowNs);
            settle();
        }
        return sent;
    }

    void close() {
        budget.flightBytes -= flightBytes;
        flightBytes = 0;
    }

    /** Picks the newest segment in flight. With none, the probe only has to draw an answer, so any will do. */
    private int chooseProbe() {
        int segment = losses.newest();
        if (segment == SegmentLossDetector.NONE) {
            segment = losses.nextLost();
        }
        return segment == SegmentLossDetector.NONE ? Math.max(0, losses.sentCount() - 1) : segment;
    }

    private int next() {
        // Other transfers may have used up the credit. One segment still goes, since its answer brings new credit.
        if ((flightBytes == 0 ? 0 : budget.flightBytes) >= credit.bytes) {
            return SegmentLossDetector.NONE;
        }
        if (losses.nextLost() != SegmentLossDetector.NONE) {
            return losses.nextLost();
        }
        // An acknowledgement covers only so many segments, and any beyond those would look lost.
        return hasSentAll() || losses.sentCount() - losses.firstMissing() >= span
                ? SegmentLossDetector.NONE
                : losses.sentCount();
    }

    private boolean transmit(int segment) {
        if (!budget.hasRoom()) {
            return false;
        }
        SegmentFlyweight packet = context.packets.segment;
        int length = packet.put(type, id, segment, segmentBytes, slice.totalBytes());
        long position = slice.position() + (long) segment * segmentBytes;
        int offset = SegmentFlyweight.BYTES_OFFSET;
        if (!slice.source().read(position, packet.buffer(), offset, length - offset, context.nowNs)) {
            budget.checkBackSoon();
            return false;
        }
        if (!budget.sendSegment(length)) {
            return false;
        }
        slice.source().onSent(position, length - offset, context.nowNs);
        if (segment < losses.sentCount()) {
            context.counters.increment(Count.TRANSFER_SEGMENTS_RESENT);
        }
        sentMark = budget.mark();
        quietSinceNs = context.nowNs;
        return true;
    }

    /** Brings the state and the peer's total of bytes in flight up to date. */
    private void settle() {
        long bytes = (long) losses.size() * segmentBytes;
        budget.flightBytes += bytes - flightBytes;
        flightBytes = bytes;
        if (state == State.SENDING || (state == State.RESENDING && losses.nextLost() == SegmentLossDetector.NONE)) {
            state = hasSentAll() ? State.WAITING : State.SENDING;
        }
    }
}
