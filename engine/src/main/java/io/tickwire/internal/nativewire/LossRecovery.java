package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.nativewire.datagram.SentDatagrams;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;

/**
 * Finds the fate of each native datagram from the ACKs' bitsets, and passes it on in the order sent: to the sources of
 * its frames, the loss figures and congestion control. A datagram is lost once a later one has arrived and the
 * reordering allowance has passed. When ACKs stop, it asks for a tail probe.
 */
final class LossRecovery {

    /** A datagram that asked for no ACK is forgotten after this long, as a pure receiver may never get one. */
    private static final long UNASKED_MEMORY_NS = Time.SECOND_NS;

    /** A peer can draw ACKs as fast as it likes and confirm none of them. */
    private static final int MAX_CONTROL_DATAGRAMS = 8192;

    final SentDatagrams sent;
    private final FrameSource[] sources;
    private final SendWindow window;
    private final LiveStats stats;

    private long undecided;
    private long largestAcknowledged;
    private long bytesInFlight;
    private long lossDueNs = Time.NEVER;
    private long lastElicitingNs;
    private long lastLost = Long.MIN_VALUE;
    /** The peer's clock less the midpoint of the last round trip, which tells where the next 16 bits of it belong. */
    private long peerAheadNs;

    /** The oldest datagram that asked for an ACK and that no ACK has reached or passed, unless its time is never. */
    private long awaited;

    private long awaitedSinceNs = Time.NEVER;

    /** What was sent before this went to an address that the peer had left, and says nothing about the new path. */
    private long pathStartNs;

    /** Datagrams that are missing up to this one may have arrived and found no room. */
    private long turnedAwayUpTo = Long.MIN_VALUE;

    LossRecovery(FrameSource[] sources, SendWindow window, LiveStats stats, long firstCounter) {
        this.sources = sources;
        this.window = window;
        this.stats = stats;
        sent = new SentDatagrams(firstCounter);
        undecided = firstCounter;
        largestAcknowledged = firstCounter - 1;
    }

    long bytesInFlight() {
        return bytesInFlight;
    }

    /**
     * Records the datagram just written. One that did not go by the path, because the host refused it or it tries
     * another address, is made up for but is no loss.
     */
    void onSent(NetworkPath path, int bytes, int flags, boolean onPath, long nowNs) {
        long counter = sent.next();
        sent.add(nowNs, bytes, flags);
        if ((flags & SentDatagrams.ELICITING) != 0) {
            bytesInFlight += bytes;
            lastElicitingNs = nowNs;
            awaitIfFirst(counter);
        }
        if (!onPath) {
            writeOff(path, counter, nowNs);
        }
        if (!onPath || sent.sentNs(sent.first()) < nowNs - UNASKED_MEMORY_NS) {
            decide(path, nowNs);
        }
        while (sent.controlCount() > MAX_CONTROL_DATAGRAMS) {
            forgetOldest(path, nowNs);
        }
    }

    private void forgetOldest(NetworkPath path, long nowNs) {
        long oldest = sent.first();
        if (!sent.hasAny(oldest, SentDatagrams.ACKNOWLEDGED | SentDatagrams.WRITTEN_OFF)) {
            writeOff(path, oldest, nowNs);
        }
        decide(path, nowNs);
        if (sent.first() == oldest) {
            sent.removeFirst();
        }
    }

    /** Takes an ACK frame's bitset. Returns false if it names a datagram that was never sent. */
    boolean onAck(NetworkPath path, Datagram datagram, int offset, long nowNs) {
        DirectBuffer buffer = datagram.buffer;
        long largest = AckFrame.largestCounter(buffer, offset, sent.next());
        if (largest >= sent.next()) {
            return false;
        }
        boolean timed = largest >= sent.first()
                && !sent.hasAny(largest, SentDatagrams.ACKNOWLEDGED)
                && sent.sentNs(largest) >= pathStartNs;
        if (timed) {
            onRoundTrip(path, sent.sentNs(largest), AckFrame.heldNs(buffer, offset), datagram.arrivalNs, nowNs);
        }
        if (SessionHeader.has(buffer, SessionHeader.NO_ROOM)) {
            turnedAwayUpTo = Math.max(turnedAwayUpTo, largest);
            window.restartStallTimer(nowNs);
        }
        long lowest = largest - AckFrame.reach(buffer, offset);
        for (long counter = Math.max(lowest, sent.first()); counter <= largest; counter++) {
            if (!AckFrame.hasArrived(buffer, offset, (int) (largest - counter))) {
                sent.mark(counter, SentDatagrams.MISSING);
            } else if (!sent.hasAny(counter, SentDatagrams.ACKNOWLEDGED)) {
                acknowledge(path, counter, nowNs);
            }
        }
        if (timed) {
            onTiming(path, datagram, offset, largest, nowNs);
        }
        largestAcknowledged = Math.max(largestAcknowledged, largest);
        if (awaitedSinceNs != Time.NEVER && largest >= awaited) {
            awaitNextAfter(largest);
        }
        decide(path, nowNs);
        path.congestion.onAckDone(nowNs);

        return true;
    }

    private void awaitNextAfter(long counter) {
        awaitedSinceNs = Time.NEVER;
        for (long i = Math.max(counter + 1, sent.first()); i < sent.next() && awaitedSinceNs == Time.NEVER; i++) {
            awaitIfFirst(i);
        }
    }

    private void awaitIfFirst(long counter) {
        if (awaitedSinceNs == Time.NEVER && sent.hasAny(counter, SentDatagrams.ELICITING)) {
            awaited = counter;
            awaitedSinceNs = sent.sentNs(counter);
        }
    }

    /** Returns since when an ACK is owed, even for a datagram that the host refused, or {@link Time#NEVER}. */
    long awaitedSinceNs() {
        return awaitedSinceNs;
    }

    private static void onRoundTrip(NetworkPath path, long sentNs, long heldNs, long arrivalNs, long nowNs) {
        RttEstimator rtt = path.rtt;
        long rttNs = arrivalNs - sentNs - heldNs;
        if (heldNs != AckFrame.HELD_TOO_LONG && rttNs >= 0) {
            rtt.onSample(rttNs);
        }
        rtt.onHostLag(Math.max(0, nowNs - sentNs - rtt.currentNs() - path.peerAckDelayNs));
    }

    private void onTiming(NetworkPath path, Datagram ack, int offset, long counter, long nowNs) {
        long sentNs = sent.sentNs(counter);
        long heldNs = AckFrame.heldNs(ack.buffer, offset);
        long elapsedNs = ack.arrivalNs - sentNs;
        if (heldNs == AckFrame.HELD_TOO_LONG) {
            return;
        }
        long rttNs = Math.max(0, elapsedNs - heldNs);
        long arrivalNs = sentNs + rttNs;
        if (AckFrame.isTimed(ack.buffer, offset)) {
            arrivalNs = AckFrame.arrivalNs(ack.buffer, offset, sentNs + rttNs / 2 + peerAheadNs);
            peerAheadNs = arrivalNs - sentNs - rttNs / 2;
        }
        // A peer could hide a queue by claiming to have held the ACK, so only a wait that it was allowed is believed.
        long excusedNs = sent.hasAny(counter, SentDatagrams.ACK_NOW) ? 0 : Math.min(heldNs, path.peerAckDelayNs);
        path.onTiming(sentNs, arrivalNs, Math.max(0, elapsedNs - excusedNs), nowNs);
    }

    private void acknowledge(NetworkPath path, long counter, long nowNs) {
        long sentNs = sent.sentNs(counter);
        if (sent.hasAny(counter, SentDatagrams.MISSING)) {
            path.reordering.onLate(nowNs - sentNs - path.rtt.smoothedNs(), path.rtt, nowNs);
        }
        if (sent.hasAny(counter, SentDatagrams.ELICITING) && !sent.hasAny(counter, SentDatagrams.WRITTEN_OFF)) {
            bytesInFlight -= sent.bytes(counter);
            path.onAcknowledged(sent.bytes(counter), sentNs, sent.place(counter), nowNs);
        }
        if (!sent.hasAny(counter, SentDatagrams.ELICITING)) {
            path.witness.onArrived(sent.bytes(counter), sentNs, Uplink.Place.OTHER);
        }
        sent.mark(counter, SentDatagrams.ACKNOWLEDGED);
        if (sentNs >= pathStartNs) {
            path.mtu.onAcknowledged(udpBytes(path, counter), nowNs);
        }
        for (long i = sent.tokensStart(counter); i < sent.tokensEnd(counter); i++) {
            sources[sent.source(i)].onAcknowledged(sent.token(i));
        }
        path.onAnswered();
    }

    /** Settles datagrams from the oldest on, as far as their fate is known. */
    void decide(NetworkPath path, long nowNs) {
        long overdueNs = path.rtt.currentNs() + path.reordering.allowanceNs(path.rtt, nowNs);
        lossDueNs = Time.NEVER;
        while (undecided < sent.next() && tryDecide(path, undecided, overdueNs, nowNs)) {
            settleNext();
        }
        // A lost one is kept a while longer: if it turns up after all, the allowance was too short.
        while (sent.first() < undecided
                && (sent.hasAny(sent.first(), SentDatagrams.ACKNOWLEDGED)
                        || sent.sentNs(sent.first()) + 2 * overdueNs < nowNs)) {
            sent.removeFirst();
        }
    }

    private void settleNext() {
        boolean arrived = sent.hasAny(undecided, SentDatagrams.ACKNOWLEDGED);
        for (long i = sent.tokensStart(undecided); i < sent.tokensEnd(undecided); i++) {
            sources[sent.source(i)].onSettled(sent.token(i), arrived);
        }
        undecided++;
    }

    private boolean tryDecide(NetworkPath path, long counter, long overdueNs, long nowNs) {
        long sentNs = sent.sentNs(counter);
        if (sent.hasAny(counter, SentDatagrams.ACKNOWLEDGED)) {
            path.onFate(false, nowNs);
        } else if (sent.hasAny(counter, SentDatagrams.WRITTEN_OFF)) {
            return true;
        } else if (counter > largestAcknowledged) {
            return !sent.hasAny(counter, SentDatagrams.ELICITING) && sentNs < nowNs - UNASKED_MEMORY_NS;
        } else if (sentNs + overdueNs > nowNs) {
            lossDueNs = sentNs + overdueNs;
            return false;
        } else {
            // One that no bitset reached back to may well have arrived, and does not count.
            if (sent.hasAny(counter, SentDatagrams.MISSING)
                    && !sent.hasAny(counter, SentDatagrams.MTU_PROBE)
                    && sentNs >= pathStartNs) {
                countLoss(path, counter, nowNs);
            }
            writeOff(path, counter, nowNs);
        }
        return true;
    }

    private void countLoss(NetworkPath path, long counter, long nowNs) {
        if (counter <= turnedAwayUpTo) {
            long last = sent.tokensEnd(counter) - 1;
            if (last >= sent.tokensStart(counter)) {
                sources[sent.source(last)].onTurnedAway(sent.token(last), nowNs + path.answerTimeoutNs());
            }
            return;
        }
        path.onFate(true, nowNs);
        path.mtu.onLost(udpBytes(path, counter), nowNs);
        stats.count(Count.DATAGRAMS_LOST);
        stats.setLossRate(path.loss.rate());
        if (sent.hasAny(counter, SentDatagrams.ELICITING) && !path.mtu.mayBeTooLarge(udpBytes(path, counter))) {
            path.onLost(sent.bytes(counter), sent.sentNs(counter), counter == lastLost + 1, sent.place(counter), nowNs);
        }
        lastLost = counter;
    }

    private int udpBytes(NetworkPath path, long counter) {
        return sent.bytes(counter) - path.route.remote.headerBytes();
    }

    private void writeOff(NetworkPath path, long counter, long nowNs) {
        if (sent.hasAny(counter, SentDatagrams.MTU_PROBE)) {
            path.mtu.onProbeLost(udpBytes(path, counter), nowNs);
        }
        sent.mark(counter, SentDatagrams.WRITTEN_OFF);
        if (sent.hasAny(counter, SentDatagrams.ELICITING)) {
            bytesInFlight -= sent.bytes(counter);
        }
        for (long i = sent.tokensStart(counter); i < sent.tokensEnd(counter); i++) {
            sources[sent.source(i)].onLost(sent.token(i), counter);
        }
    }

    long lossDueNs() {
        return lossDueNs;
    }

    /** Returns when the tail is to be probed, backing off while nothing is acknowledged. */
    long probeDueNs(NetworkPath path) {
        return bytesInFlight == 0 && window.size() == 0 && awaitedSinceNs == Time.NEVER
                ? Time.NEVER
                : lastElicitingNs + path.probeDelayNs(path.answerTimeoutNs());
    }

    /** Gives up on what went to the old address. Waiting for an ACK to show it lost would cost a round trip more. */
    void onMoved(NetworkPath path, long nowNs) {
        pathStartNs = nowNs;
        path.onAnswered();
        for (long counter = undecided; counter < sent.next(); counter++) {
            if (!sent.hasAny(counter, SentDatagrams.ACKNOWLEDGED | SentDatagrams.WRITTEN_OFF)) {
                writeOff(path, counter, nowNs);
            }
        }
        decide(path, nowNs);
    }

    /** Settles every frame that is still out, because the connection has ended. */
    void end() {
        while (undecided < sent.next()) {
            settleNext();
        }
    }
}
