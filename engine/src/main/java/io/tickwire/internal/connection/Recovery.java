package io.tickwire.internal.connection;

import io.tickwire.Receipt;
import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.exchange.LiveStats;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockQueue;
import io.tickwire.internal.reliability.BlackHoleDetector;
import io.tickwire.internal.reliability.LossMeter;
import io.tickwire.internal.reliability.ReorderAllowance;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;

/**
 * Finds the fate of each native datagram from the ACKs' bitsets, and passes it on in the order sent: to resends,
 * receipts, the loss figures and congestion control. A datagram is lost once a later one has arrived and the reordering
 * allowance has passed. When ACKs stop, it asks for a tail probe.
 */
final class Recovery {
    private static final long MAX_PROBE_BACKOFF_NS = 500 * Time.MILLISECOND_NS;

    /** A datagram that asked for no ACK is forgotten after this long, as a pure receiver may never get one. */
    private static final long UNASKED_MEMORY_NS = Time.SECOND_NS;

    /** A peer can draw ACKs as fast as it likes and confirm none of them. */
    private static final int MAX_CONTROL_DATAGRAMS = 8192;

    final SentDatagrams sent;
    final LossMeter loss = new LossMeter();
    final BlackHoleDetector blackHole = new BlackHoleDetector();

    private final NativeSession session;
    private final RttEstimator rtt;
    private final SendWindow window;
    private final ReorderAllowance reordering;

    /** Unreliable blocks whose receipts wait for their datagrams' fate, in the order sent. */
    private final BlockQueue awaitingReceipt = new BlockQueue();

    private long undecided;
    private long largestAcknowledged;
    private long bytesInFlight;
    private long lossDueNs = Time.NEVER;
    private long lastElicitingNs;
    private int probeCount;

    /** What was sent before this went to an address that the peer had left, and says nothing about the new path. */
    private long pathStartNs;

    /** Datagrams that are missing up to this one may have arrived and found no room. */
    private long turnedAwayUpTo = Long.MIN_VALUE;

    Recovery(NativeSession session, long firstCounter) {
        this.session = session;
        this.rtt = session.rtt;
        this.window = session.sendWindow;
        sent = new SentDatagrams(firstCounter);
        reordering = new ReorderAllowance(rtt);
        undecided = firstCounter;
        largestAcknowledged = firstCounter - 1;
    }

    long bytesInFlight() {
        return bytesInFlight;
    }

    void awaitReceipt(Block block) {
        awaitingReceipt.add(block);
    }

    /** Records the datagram just written. One that the host did not take is made up for, but is no loss. */
    void onSent(int bytes, int flags, boolean taken, long nowNs) {
        long counter = sent.next();
        sent.add(nowNs, bytes, flags);
        if ((flags & SentDatagrams.ELICITING) != 0) {
            bytesInFlight += bytes;
            lastElicitingNs = nowNs;
        }
        if (!taken) {
            writeOff(counter);
        }
        if (!taken || sent.sentNs(sent.first()) < nowNs - UNASKED_MEMORY_NS) {
            decide(nowNs);
        }
        while (sent.controlCount() > MAX_CONTROL_DATAGRAMS) {
            forgetOldest(nowNs);
        }
    }

    private void forgetOldest(long nowNs) {
        long oldest = sent.first();
        if (!sent.hasAny(oldest, SentDatagrams.ACKNOWLEDGED | SentDatagrams.WRITTEN_OFF)) {
            writeOff(oldest);
        }
        decide(nowNs);
        if (sent.first() == oldest) {
            sent.removeFirst();
        }
    }

    /** Takes an ACK frame's bitset. Returns false if it names a datagram that was never sent. */
    boolean onAck(Datagram datagram, int offset, long nowNs) {
        DirectBuffer buffer = datagram.buffer;
        long largest = AckFrame.largestCounter(buffer, offset, sent.next());
        if (largest >= sent.next()) {
            return false;
        }
        if (largest >= sent.first() && !sent.hasAny(largest, SentDatagrams.ACKNOWLEDGED)) {
            onRoundTrip(sent.sentNs(largest), AckFrame.heldNs(buffer, offset), datagram.arrivalNs, nowNs);
        }
        if (SessionHeader.has(buffer, SessionHeader.NO_ROOM)) {
            turnedAwayUpTo = Math.max(turnedAwayUpTo, largest);
            window.excuseDelay(nowNs);
        }
        long lowest = largest - (long) AckFrame.wordCount(buffer, offset) * AckFrame.WORD_BITS;
        for (long counter = Math.max(lowest, sent.first()); counter <= largest; counter++) {
            if (!AckFrame.hasArrived(buffer, offset, (int) (largest - counter))) {
                sent.mark(counter, SentDatagrams.MISSING);
            } else if (!sent.hasAny(counter, SentDatagrams.ACKNOWLEDGED)) {
                acknowledge(counter, nowNs);
            }
        }
        largestAcknowledged = Math.max(largestAcknowledged, largest);
        decide(nowNs);
        session.congestion.onAckDone(nowNs);
        session.publishPath();
        return true;
    }

    private void onRoundTrip(long sentNs, long heldNs, long arrivalNs, long nowNs) {
        long rttNs = arrivalNs - sentNs - heldNs;
        if (heldNs != AckFrame.HELD_TOO_LONG && rttNs >= 0) {
            rtt.onSample(rttNs);
            session.congestion.onRtt(rttNs, sentNs, nowNs);
        }
        rtt.onHostLag(Math.max(0, nowNs - sentNs - rtt.currentNs() - session.congestion.ackPeriodNs()));
    }

    private void acknowledge(long counter, long nowNs) {
        long sentNs = sent.sentNs(counter);
        if (sent.hasAny(counter, SentDatagrams.MISSING)) {
            reordering.onLate(nowNs - sentNs - rtt.smoothedNs(), nowNs);
        }
        if (sent.hasAny(counter, SentDatagrams.ELICITING) && !sent.hasAny(counter, SentDatagrams.WRITTEN_OFF)) {
            bytesInFlight -= sent.bytes(counter);
            session.congestion.onAcknowledged(sent.bytes(counter), sentNs, nowNs);
        }
        sent.mark(counter, SentDatagrams.ACKNOWLEDGED);
        blackHole.onAcknowledged(sent.bytes(counter));
        for (long i = sent.blocksStart(counter); i < sent.blocksEnd(counter); i++) {
            window.acknowledge(sent.block(i));
        }
        probeCount = 0;
    }

    /** Settles datagrams from the oldest on, as far as their fate is known. */
    void decide(long nowNs) {
        long overdueNs = rtt.currentNs() + reordering.allowanceNs(nowNs);
        lossDueNs = Time.NEVER;
        while (undecided < sent.next() && tryDecide(undecided, overdueNs, nowNs)) {
            boolean arrived = sent.hasAny(undecided, SentDatagrams.ACKNOWLEDGED);
            for (Block block = awaitingReceipt.first();
                    block != null && block.counter == undecided;
                    block = awaitingReceipt.first()) {
                session.receipts.settle(awaitingReceipt.remove(), arrived ? Receipt.DELIVERED : Receipt.NOT_CONFIRMED);
            }
            undecided++;
        }
        // A lost one is kept a while longer: if it turns up after all, the allowance was too short.
        while (sent.first() < undecided
                && (sent.hasAny(sent.first(), SentDatagrams.ACKNOWLEDGED)
                        || sent.sentNs(sent.first()) + 2 * overdueNs < nowNs)) {
            sent.removeFirst();
        }
    }

    private boolean tryDecide(long counter, long overdueNs, long nowNs) {
        long sentNs = sent.sentNs(counter);
        if (sent.hasAny(counter, SentDatagrams.ACKNOWLEDGED)) {
            loss.onFate(false);
        } else if (sent.hasAny(counter, SentDatagrams.WRITTEN_OFF)) {
            return true;
        } else if (counter > largestAcknowledged) {
            return !sent.hasAny(counter, SentDatagrams.ELICITING) && sentNs < nowNs - UNASKED_MEMORY_NS;
        } else if (sentNs + overdueNs > nowNs) {
            lossDueNs = sentNs + overdueNs;
            return false;
        } else {
            // One that no bitset reached back to may well have arrived, and does not count.
            if (sent.hasAny(counter, SentDatagrams.MISSING) && sentNs >= pathStartNs) {
                countLoss(counter, nowNs);
            }
            writeOff(counter);
        }
        return true;
    }

    private void countLoss(long counter, long nowNs) {
        if (counter <= turnedAwayUpTo) {
            if (sent.blocksStart(counter) < sent.blocksEnd(counter)) {
                window.onTurnedAway();
            }
            return;
        }
        loss.onFate(true);
        blackHole.onLost(sent.bytes(counter), nowNs);
        session.context.counters.datagramsLost.incrementAndGet();
        session.handle.stats().add(LiveStats.Figure.DATAGRAMS_LOST, 1);
        session.handle.stats().setLossRate(loss.rate());
        if (sent.hasAny(counter, SentDatagrams.ELICITING)) {
            session.congestion.onLost(sent.bytes(counter), sent.sentNs(counter), nowNs);
        }
    }

    private void writeOff(long counter) {
        sent.mark(counter, SentDatagrams.WRITTEN_OFF);
        if (sent.hasAny(counter, SentDatagrams.ELICITING)) {
            bytesInFlight -= sent.bytes(counter);
        }
        if (sent.hasAny(counter, SentDatagrams.HAS_CREDIT)) {
            session.incoming.onCreditLost();
        }
        for (long i = sent.blocksStart(counter); i < sent.blocksEnd(counter); i++) {
            Block block = window.unacknowledged(sent.block(i));
            if (block != null && block.counter == counter) { // Otherwise a later copy is on its way.
                window.requestResend(block);
            }
        }
    }

    long lossDueNs() {
        return lossDueNs;
    }

    /** Returns when the tail is to be probed, backing off while nothing is acknowledged. */
    long probeDueNs() {
        if (bytesInFlight == 0 && window.size() == 0) {
            return Time.NEVER;
        }
        long timeoutNs = answerTimeoutNs();
        long ceilingNs = Math.max(MAX_PROBE_BACKOFF_NS, Math.max(2 * rtt.smoothedNs(), timeoutNs));
        return lastElicitingNs + Math.min(timeoutNs << Math.min(probeCount, Byte.SIZE), ceilingNs);
    }

    /** Returns the time within which an ACK should have come. */
    long answerTimeoutNs() {
        return rtt.timeoutNs() + session.congestion.ackPeriodNs();
    }

    /** Counts a probe, and returns the number since the last ACK. */
    int onProbe() {
        return ++probeCount;
    }

    /** Gives up on what went to the old address. Waiting for an ACK to show it lost would cost a round trip more. */
    void onNewPath(long nowNs) {
        pathStartNs = nowNs;
        probeCount = 0;
        for (long counter = undecided; counter < sent.next(); counter++) {
            if (!sent.hasAny(counter, SentDatagrams.ACKNOWLEDGED | SentDatagrams.WRITTEN_OFF)) {
                writeOff(counter);
            }
        }
        decide(nowNs);
    }

    void discardAll() {
        while (!awaitingReceipt.isEmpty()) {
            Block block = awaitingReceipt.remove();
            boolean arrived = sent.hasAny(block.counter, SentDatagrams.ACKNOWLEDGED);
            session.receipts.settle(block, arrived ? Receipt.DELIVERED : Receipt.NOT_CONFIRMED);
        }
    }
}
