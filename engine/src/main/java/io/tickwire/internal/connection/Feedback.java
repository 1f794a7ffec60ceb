package io.tickwire.internal.connection;

import io.tickwire.codec.session.Ack2Frame;
import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.NakFrame;
import io.tickwire.codec.session.ReportFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.exchange.LiveStats;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.reliability.AckHistory;
import io.tickwire.internal.reliability.AckSchedule;
import io.tickwire.internal.reliability.ArrivalMeter;
import io.tickwire.internal.reliability.ClockOffset;
import io.tickwire.internal.reliability.CounterWindow;
import io.tickwire.internal.reliability.ReceiveWindow;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;

/** What a native receiver tells the sender: ACKs, light and full ACKs and NAKs, and the ACK2 exchange. */
final class Feedback {
    /** An ACK's bitset reaches back one to two of these, so that the next ACK makes up for a lost one. */
    private static final long BITSET_PERIOD_NS = 100 * Time.MILLISECOND_NS;

    private static final long LOADED_REPORT_PERIOD_NS = 10 * Time.MILLISECOND_NS;
    private static final long QUIET_REPORT_PERIOD_NS = Time.SECOND_NS;
    private static final int FIRST_FLIGHT_PAIRS = 8;
    private static final int HISTORY_ACKS = 128;
    private static final int NO_ACK2 = -1;

    private final NativeSession session;
    private final ReceiveWindow window;
    private final AckSchedule schedule = new AckSchedule();
    private final AckHistory history = new AckHistory(0, HISTORY_ACKS);
    private final ArrivalMeter arrivals = new ArrivalMeter();
    private final ClockOffset clockOffset = new ClockOffset();
    private final CounterWindow accepted;
    private boolean anyAccepted;
    private long largestArrivalNs;
    private long lastTurnedAway = Long.MIN_VALUE;

    private long bitsetFloor;
    private long nextBitsetFloor;
    private long bitsetTurnNs;

    private long reportedNs;
    private long reportedPairs;
    private int ack2Number = NO_ACK2;
    private long ack2ArrivalNs;

    Feedback(NativeSession session, ReceiveWindow window, long firstCounter) {
        this.session = session;
        this.window = window;
        accepted = new CounterWindow(2 * AckFrame.MAX_WORDS * AckFrame.WORD_BITS, firstCounter);
        bitsetFloor = firstCounter;
        nextBitsetFloor = firstCounter;
    }

    /** Takes a datagram whose frames have been read; a refused one is left out of the bitset. */
    void onDatagram(Datagram datagram, long counter, boolean eliciting, boolean refused, long nowNs) {
        boolean inOrder = counter == accepted.largest() + 1;
        if (!refused) {
            largestArrivalNs = counter > accepted.largest() ? datagram.arrivalNs : largestArrivalNs;
            accepted.add(counter);
            anyAccepted = true;
        }
        if (!eliciting) {
            return;
        }
        arrivals.onArrival(
                counter,
                datagram.length() + datagram.route.remote.headerBytes(),
                datagram.arrivalNs,
                SessionHeader.has(datagram.buffer, SessionHeader.PAIR_SECOND),
                datagram.isGapMeasurable());
        schedule.onArrival(nowNs, session.congestion.ackPeriodNs(), session.congestion.ackInterval());
        if (!inOrder || SessionHeader.has(datagram.buffer, SessionHeader.ACK_NOW)) {
            schedule.hurry();
        }
    }

    /** Notes that a datagram is left out of the bitset for want of room. */
    void onTurnedAway(long counter) {
        lastTurnedAway = Math.max(lastTurnedAway, counter);
    }

    /** Tells whether an ACK's bitset may still reach back to a datagram that was turned away. */
    boolean hasTurnedAway() {
        return lastTurnedAway >= bitsetFloor - AckFrame.WORD_BITS;
    }

    /** Nothing will come by to carry a keep-alive's ACK, and a timer for it would cost a second wake-up. */
    void onPing() {
        schedule.hurry();
    }

    void onReport(int ackNumber, long arrivalNs) {
        ack2Number = ackNumber;
        ack2ArrivalNs = arrivalNs;
    }

    void onAck2(DirectBuffer buffer, int offset, long arrivalNs) {
        long sentNs = history.onAck2(Ack2Frame.ackNumber(buffer, offset, history.nextNumber()));
        long rttNs = arrivalNs - sentNs - Ack2Frame.heldNs(buffer, offset);
        if (sentNs == AckHistory.UNKNOWN || rttNs < 0) {
            return;
        }
        session.rtt.onSample(rttNs);
        session.publishRtt();
        clockOffset.onSample(Ack2Frame.clockNs(buffer, offset), session.context.clock.toHostNs(arrivalNs), rttNs);
        session.handle.stats().set(LiveStats.Figure.CLOCK_OFFSET_NS, clockOffset.offsetNs());
        session.handle.stats().add(LiveStats.Figure.CLOCK_SAMPLES, 1);
    }

    long dueNs() {
        return Math.min(schedule.dueNs(), window.nakDueNs());
    }

    /** Writes what cannot wait, at the start of a datagram. */
    int writeDue(MutableDirectBuffer buffer, int offset, int end, long nowNs) {
        int position = offset;
        if (window.nakDueNs() <= nowNs) {
            position = writeNak(buffer, position, nowNs);
        }
        return schedule.dueNs() <= nowNs ? writeRiders(buffer, position, end, nowNs) : position;
    }

    /** Fills spare room in a datagram that is leaving anyway. */
    int writeRiders(MutableDirectBuffer buffer, int offset, int end, long nowNs) {
        int position = offset;
        if (schedule.isPending()) {
            if (!anyAccepted) {
                schedule.onAckSent();
            } else if (end - position >= AckFrame.length(wordCount(nowNs))) {
                position = writeAck(buffer, position, nowNs);
            } else if (end - position >= AckFrame.LIGHT_BYTES && schedule.isLightAckDue(1)) {
                schedule.onLightAckSent();
                position = AckFrame.writeLight(buffer, position, window.cumulative());
            }
        }
        if (isReportDue(nowNs) && end - position >= ReportFrame.BYTES) {
            position = writeReport(buffer, position, nowNs);
        }
        if (ack2Number != NO_ACK2 && end - position >= Ack2Frame.BYTES) {
            long clockNs = session.context.clock.toHostNs(nowNs);
            position = Ack2Frame.write(buffer, position, ack2Number, Math.max(0, nowNs - ack2ArrivalNs), clockNs);
            ack2Number = NO_ACK2;
        }
        return position;
    }

    /** Writes an ACK whether or not one is owed, as a last word. */
    int writeFinal(MutableDirectBuffer buffer, int offset, long nowNs) {
        return anyAccepted ? writeAck(buffer, offset, nowNs) : offset;
    }

    private int wordCount(long nowNs) {
        if (nowNs >= bitsetTurnNs) {
            bitsetFloor = nextBitsetFloor;
            nextBitsetFloor = accepted.largest();
            bitsetTurnNs = nowNs + BITSET_PERIOD_NS;
        }
        return (int) Math.min(
                AckFrame.MAX_WORDS, Math.max(0, accepted.largest() - bitsetFloor) / AckFrame.WORD_BITS + 1);
    }

    private int writeAck(MutableDirectBuffer buffer, int offset, long nowNs) {
        int words = wordCount(nowNs);
        long largest = accepted.largest();
        for (int word = 0; word < words; word++) {
            AckFrame.putWord(
                    buffer, offset, word, accepted.bitsDownFrom(largest - 1 - (long) word * AckFrame.WORD_BITS));
        }
        schedule.onAckSent();
        long heldNs = Math.max(0, nowNs - largestArrivalNs);
        return AckFrame.write(buffer, offset, window.cumulative(), largest, heldNs, words);
    }

    private boolean isReportDue(long nowNs) {
        long waitedNs = nowNs - reportedNs;
        if (arrivals.pairCount() > reportedPairs) {
            return reportedPairs < FIRST_FLIGHT_PAIRS || waitedNs >= LOADED_REPORT_PERIOD_NS;
        }
        return waitedNs >= QUIET_REPORT_PERIOD_NS;
    }

    private int writeReport(MutableDirectBuffer buffer, int offset, long nowNs) {
        reportedNs = nowNs;
        reportedPairs = arrivals.pairCount();
        long number = history.add(nowNs);
        return ReportFrame.write(
                buffer, offset, number, arrivals.arrivalBytesPerSecond(), arrivals.capacityBytesPerSecond());
    }

    private int writeNak(MutableDirectBuffer buffer, int offset, long nowNs) {
        long[] ranges = session.context.nakRanges;
        int count = window.takeDueGaps(nowNs, ranges);
        if (count == 0) {
            return offset;
        }
        for (int i = 0; i < count; i++) {
            NakFrame.putRange(buffer, offset, i, ranges[2 * i], ranges[2 * i + 1]);
        }
        session.context.counters.naksSent.incrementAndGet();
        return NakFrame.write(buffer, offset, count);
    }
}
