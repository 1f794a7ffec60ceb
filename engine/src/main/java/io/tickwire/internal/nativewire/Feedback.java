package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.Ack2Frame;
import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.NakFrame;
import io.tickwire.codec.session.ReportFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.path.ProbeSchedule;
import io.tickwire.internal.reliability.AckHistory;
import io.tickwire.internal.reliability.AckSchedule;
import io.tickwire.internal.reliability.ArrivalMeter;
import io.tickwire.internal.reliability.ClockOffset;
import io.tickwire.internal.reliability.CounterWindow;
import io.tickwire.internal.reliability.ReceiveWindow;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;

/** What a native receiver tells the sender: ACKs, light and full ACKs and NAKs, and the ACK2 exchange. */
final class Feedback implements FrameSource {

    /** The most datagrams that an ACK waits for. */
    private static final int ACK_INTERVAL = 64;

    /** A full path carries this much for each bare ACK, which is about a tenth of it. */
    private static final long ACK_SPACING_BYTES = 600;
    /** An ACK's bitset reaches back one to two of these, so that the next ACK makes up for a lost one. */
    private static final long BITSET_PERIOD_NS = 100 * Time.MILLISECOND_NS;

    private static final long LOADED_REPORT_PERIOD_NS = 10 * Time.MILLISECOND_NS;
    private static final long QUIET_REPORT_PERIOD_NS = Time.SECOND_NS;

    /** A silence this long may have been a sleep, after which reports go this often until one is answered. */
    private static final long DOUBT_PERIOD_NS = 150 * Time.MILLISECOND_NS;

    /**
     * Only many round trips see the peer's clock through jitter. So on such a path reports go this often while the
     * connection is young, and for good if the application uses the clock.
     */
    private static final long CLOCK_PERIOD_NS = 50 * Time.MILLISECOND_NS;

    private static final long YOUNG_NS = 5 * Time.SECOND_NS;
    private static final long JITTER_NS = Time.MILLISECOND_NS;

    private static final int HISTORY_ACKS = 128;
    private static final int NO_ACK2 = -1;

    private final LiveStats stats;
    private final EngineClock clock;
    private final boolean timed;
    private final ReceiveWindow window;
    private final AckRides rides;
    private final AckSchedule schedule = new AckSchedule();
    private final AckHistory history = new AckHistory(0, HISTORY_ACKS);
    private final ArrivalMeter arrivals = new ArrivalMeter();
    private final ClockOffset clockOffset;
    private final CounterWindow accepted;
    private boolean anyAccepted;
    private long largestArrivalNs;
    private long lastTurnedAway = Long.MIN_VALUE;

    private long bitsetFloor;
    private long nextBitsetFloor;
    private long bitsetTurnNs;

    private long reportedNs;
    private long answeredNs;
    private long reportedPairs;
    private int ack2Number = NO_ACK2;
    private long ack2ArrivalNs;

    /** Reports below this number were sent before a clock may have stopped. */
    private long trustedReport;

    private boolean clockInDoubt;
    private final long youngUntilNs;
    private boolean jittery;

    /** Until then an ACK2 waits for no ride, since the peer needs it to learn that this end's clock has stepped. */
    private long hurryAck2UntilNs;

    private boolean holding;
    private long toldNextBlock;

    Feedback(
            ReceiveWindow window,
            AckRides rides,
            LiveStats stats,
            EngineClock clock,
            boolean timed,
            long firstCounter) {
        this.rides = rides;
        this.timed = timed;
        this.stats = stats;
        this.clock = clock;
        this.window = window;
        clockOffset = new ClockOffset(stats.peerClock);
        youngUntilNs = clock.nowNs() + YOUNG_NS;
        accepted = new CounterWindow(2 * AckFrame.MAX_WORDS * AckFrame.WORD_BITS, firstCounter);
        toldNextBlock = firstCounter;
        bitsetFloor = firstCounter;
        nextBitsetFloor = firstCounter;
    }

    /** Takes a datagram whose frames have been read; a refused one is left out of the bitset. */
    void onDatagram(NetworkPath path, Datagram datagram, long counter, boolean eliciting, boolean refused, long nowNs) {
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
        schedule.onArrival(nowNs, ackPeriodNs(path, nowNs), ACK_INTERVAL);
        if (!inOrder || SessionHeader.has(datagram.buffer, SessionHeader.ACK_NOW)) {
            schedule.requestNow();
        }
    }

    /** On a full link, bare ACKs could take half of the room, so they wait longer for a ride. */
    private long ackPeriodNs(NetworkPath path, long nowNs) {
        long periodNs = rides.ownDelayNs(nowNs);
        return switch (path.bottleneck(nowNs)) {
            case NONE -> periodNs;
            case UPLINK -> 4 * NetworkPath.ACK_DELAY_NS;
            case OWN_LINK ->
                Math.max(periodNs, ACK_SPACING_BYTES * Time.SECOND_NS / path.congestion.paceBytesPerSecond());
        };
    }

    /** Comes before {@link #onDatagram} for one that carried data. */
    void onData(long nowNs) {
        rides.peer.onData(nowNs);
    }

    /** Notes that a datagram is left out of the bitset for want of room. */
    void onNoRoom(long counter) {
        lastTurnedAway = Math.max(lastTurnedAway, counter);
    }

    /** Tells whether an ACK's bitset may still reach back to a datagram that was turned away. */
    boolean hasTurnedAway() {
        return lastTurnedAway >= bitsetFloor - AckFrame.WORD_BITS;
    }

    /** Nothing will come by to carry a keep-alive's ACK, and a timer for it would cost a second wake-up. */
    void onPing() {
        schedule.requestNow();
    }

    /**
     * Keeps the cumulative ACK one block short while this end may still answer. The bitset shows that the block has
     * arrived, so it is not resent, but a closing peer waits for it.
     */
    void holdLastBlock(boolean hold) {
        if (!hold && isHoldingBlock()) {
            schedule.requestNow();
        }
        holding = hold;
    }

    boolean isHoldingBlock() {
        return holding && toldNextBlock < window.cumulative();
    }

    private long nextBlock() {
        toldNextBlock = Math.max(toldNextBlock, window.cumulative() - (holding ? 1 : 0));
        return toldNextBlock;
    }

    /** Returns when a report was last answered. */
    long answeredNs() {
        return answeredNs;
    }

    void onSilenceEnded(long silenceNs) {
        clockInDoubt |= silenceNs >= DOUBT_PERIOD_NS;
    }

    void onClockStopped(long nowNs) {
        stats.peerClock.forget();
        trustedReport = history.nextNumber();
        clockInDoubt = true;
        reportedNs = nowNs - QUIET_REPORT_PERIOD_NS;
        hurryAck2UntilNs = Time.NEVER;
    }

    void onReport(int ackNumber, long arrivalNs) {
        ack2Number = ackNumber;
        ack2ArrivalNs = arrivalNs;
        hurryAck2UntilNs = Math.min(hurryAck2UntilNs, arrivalNs + Time.SECOND_NS);
        if (arrivalNs < hurryAck2UntilNs) {
            schedule.requestNow();
        }
    }

    void onAck2(DirectBuffer buffer, int offset, RttEstimator rtt, long arrivalNs) {
        long number = Ack2Frame.ackNumber(buffer, offset, history.nextNumber());
        long sentNs = history.onAck2(number);
        long rttNs = arrivalNs - sentNs - Ack2Frame.heldNs(buffer, offset);
        if (sentNs == AckHistory.UNKNOWN || rttNs < 0 || number < trustedReport) {
            return;
        }
        // A round trip that is far too long may have had a sleep in it, and then it bounds nothing.
        clockInDoubt &= rttNs > rtt.timeoutNs() + DOUBT_PERIOD_NS;
        rtt.onSample(rttNs);
        clockOffset.onSample(Ack2Frame.clockNs(buffer, offset) - clock.toHostNs(arrivalNs), rttNs, arrivalNs);
        jittery = rtt.deviationNs() > JITTER_NS;
        answeredNs = arrivalNs;
    }

    @Override
    public long dueNs(long nowNs) {
        return Math.min(clockPingNs(), Math.min(schedule.dueNs(), window.nakDueNs()));
    }

    /** Returns when a report has waited too long for a ride. None is forced on a peer that has stopped answering. */
    private long clockPingNs() {
        return jittery && reportedNs - answeredNs < QUIET_REPORT_PERIOD_NS && stats.peerClock.isWanted()
                ? reportedNs + 2 * CLOCK_PERIOD_NS
                : Time.NEVER;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        if (window.nakDueNs() <= nowNs) {
            writeNak(out, nowNs);
        }
        if (clockPingNs() <= nowNs) {
            Pings.writeOne(out);
            fill(out, nowNs);
        }
        if (schedule.dueNs() <= nowNs) {
            fill(out, nowNs);
        }
    }

    @Override
    public void fill(DatagramBuilder out, long nowNs) {
        if (schedule.isPending()) {
            if (!anyAccepted) {
                schedule.onAckSent();
            } else if (out.hasRoom(AckFrame.length(wordCount(nowNs), timed))) {
                writeAck(out, nowNs);
            } else if (out.hasRoom(AckFrame.LIGHT_BYTES) && schedule.isLightAckDue(1)) {
                schedule.onLightAckSent();
                writeLightAck(out);
            }
        }
        if (isReportDue(nowNs) && out.hasRoom(ReportFrame.BYTES)) {
            reportedNs = nowNs;
            reportedPairs = arrivals.pairCount();
            out.add(ReportFrame.write(
                    out.buffer,
                    out.position,
                    history.add(nowNs),
                    arrivals.arrivalBytesPerSecond(),
                    arrivals.capacityBytesPerSecond()));
        }
        if (ack2Number != NO_ACK2 && out.hasRoom(Ack2Frame.BYTES)) {
            out.add(Ack2Frame.write(
                    out.buffer, out.position, ack2Number, Math.max(0, nowNs - ack2ArrivalNs), clock.toHostNs(nowNs)));
            ack2Number = NO_ACK2;
        }
    }

    void writeLightAck(DatagramBuilder out) {
        out.add(AckFrame.writeLight(out.buffer, out.position, nextBlock()));
    }

    /** Writes an ACK whether or not one is owed, for a datagram that may be the last. */
    void writeFinal(DatagramBuilder out, long nowNs) {
        if (anyAccepted) {
            writeAck(out, nowNs);
        }
    }

    private int wordCount(long nowNs) {
        if (nowNs >= bitsetTurnNs) {
            bitsetFloor = nextBitsetFloor;
            nextBitsetFloor = accepted.largest();
            bitsetTurnNs = nowNs + BITSET_PERIOD_NS;
        }
        long beyondFirstWord = Math.max(0, accepted.largest() - bitsetFloor) - AckFrame.reach(1, timed);
        return (int) Math.min(AckFrame.MAX_WORDS, Math.floorDiv(beyondFirstWord, AckFrame.WORD_BITS) + 2);
    }

    private void writeAck(DatagramBuilder out, long nowNs) {
        int words = wordCount(nowNs);
        long largest = accepted.largest();
        for (int word = 0; word < words; word++) {
            AckFrame.putWord(
                    out.buffer,
                    out.position,
                    word,
                    accepted.bitsDownFrom(largest - 1 - (long) word * AckFrame.WORD_BITS));
        }
        schedule.onAckSent();
        long heldNs = Math.max(0, nowNs - largestArrivalNs);
        int end = AckFrame.write(out.buffer, out.position, nextBlock(), largest, heldNs, words);
        out.add(timed ? AckFrame.addArrival(out.buffer, out.position, largestArrivalNs) : end);
    }

    private boolean isReportDue(long nowNs) {
        long waitedNs = nowNs - reportedNs;
        if (arrivals.pairCount() > reportedPairs) {
            return reportedPairs < ProbeSchedule.FIRST_FLIGHT_PAIRS || waitedNs >= LOADED_REPORT_PERIOD_NS;
        }
        if (jittery && (nowNs < youngUntilNs || stats.peerClock.isWanted())) {
            return waitedNs >= CLOCK_PERIOD_NS;
        }
        return waitedNs >= (clockInDoubt ? DOUBT_PERIOD_NS : QUIET_REPORT_PERIOD_NS);
    }

    private void writeNak(DatagramBuilder out, long nowNs) {
        long[] ranges = out.nakRanges;
        int count = window.takeDueGaps(out.path().rtt, nowNs, ranges);
        for (int i = 0; i < count; i++) {
            NakFrame.putRange(out.buffer, out.position, i, ranges[2 * i], ranges[2 * i + 1]);
        }
        if (count > 0) {
            stats.count(Count.NAKS_SENT);
            out.add(NakFrame.write(out.buffer, out.position, count));
        }
    }
}
