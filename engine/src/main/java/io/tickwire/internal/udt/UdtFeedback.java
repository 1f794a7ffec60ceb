package io.tickwire.internal.udt;

import io.tickwire.codec.udt.UdtAck;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.codec.udt.UdtNak;
import io.tickwire.internal.congestion.UdtControl;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.reliability.AckHistory;
import io.tickwire.internal.reliability.AckSchedule;
import io.tickwire.internal.reliability.ReceiveWindow;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** What a UDT receiver tells the sender: full and light ACKs, NAKs, and the room in its flow window. */
final class UdtFeedback {
    /**
     * A full window is reported as this much room. After a report of 0, libudt would not resume when room came back.
     */
    static final int NO_ROOM_PACKETS = 2;

    private static final int LIGHT_ACK_INTERVAL = 64;
    private static final int HISTORY_ACKS = 1024;
    private static final int UPDATES_PER_WINDOW = 4;

    private final UdtLink link;
    private final UdtTerms terms;
    private final UdtReceiver receiver;
    private final ReceiveWindow window;
    private final UnsafeBuffer buffer;
    private final AckSchedule schedule = new AckSchedule();
    private final AckHistory history = new AckHistory(1, HISTORY_ACKS);
    private final long[] ranges = new long[2 * ReceiveWindow.MAX_NAK_RANGES];
    private final UdtRates rates = new UdtRates();
    private long ackNs;
    private long ackedSequence;
    private long toldLimit;
    private boolean awaitsAck2;
    private long nakNs;

    UdtFeedback(UdtLink link, UdtReceiver receiver) {
        this.link = link;
        this.receiver = receiver;
        terms = link.terms();
        window = receiver.window;
        buffer = link.buffer();
        toldLimit = window.next() + receiver.windowPackets();
    }

    /** Takes every data packet: a duplicate or a refused one shows that the sender needs to hear from us too. */
    void onData(Datagram datagram, long sequence, long nowNs) {
        rates.onData(sequence, datagram.length() - UdtHeader.BYTES == terms.payloadBytes(), datagram);
        requestAck(nowNs);
    }

    /** Has an ACK sent, one period after the last. */
    void requestAck(long nowNs) {
        schedule.onArrival(nowNs, Math.max(0, ackNs + UdtControl.SYN_NS - nowNs), Integer.MAX_VALUE);
    }

    void onAck2(DirectBuffer packet, long arrivalNs) {
        long sentNs = history.onAck2(UdtHeader.widen(UdtHeader.info(packet), history.nextNumber()));
        if (sentNs != AckHistory.UNKNOWN) {
            link.path().rtt.onSample(Math.max(1, arrivalNs - sentNs));
            awaitsAck2 = sentNs != ackNs;
        }
    }

    long dueNs(long heardNs) {
        return Math.min(ackDueNs(heardNs), nakDueNs(heardNs));
    }

    /**
     * An ACK is repeated until its ACK2 comes. While libudt receives our data its timer never fires, so it would not
     * recover from a lost ACK.
     */
    private long ackDueNs(long heardNs) {
        long repeatNs =
                awaitsAck2 ? ackNs + Math.max(link.path().rtt.timeoutNs(), backoffNs(ackNs, heardNs)) : Time.NEVER;
        return Math.min(schedule.dueNs(), repeatNs);
    }

    private long nakDueNs(long heardNs) {
        return Math.max(window.nakDueNs(), heardNs > nakNs ? 0 : nakNs + backoffNs(nakNs, heardNs));
    }

    /** Repeats become rarer the longer the peer stays silent. */
    private static long backoffNs(long sentNs, long heardNs) {
        return Math.max(UdtControl.SYN_NS, (sentNs - heardNs) / 2);
    }

    void sendDue(long heardNs, long nowNs) {
        if (nowNs >= nakDueNs(heardNs)) {
            sendNaks(nowNs);
        }
        int stepPackets = receiver.windowPackets() / UPDATES_PER_WINDOW;
        boolean windowOpened = false;
        long toldRoom = toldLimit - window.next();
        if (toldRoom < 2L * stepPackets) {
            receiver.watchReader();
            long gain = receiver.limit(nowNs) - toldLimit;
            windowOpened = gain >= stepPackets
                    || (receiver.unreadPackets() == 0 && gain > Math.max(toldRoom, NO_ROOM_PACKETS));
        }
        if (nowNs >= ackDueNs(heardNs) || windowOpened) {
            sendAck(nowNs);
        } else if (schedule.isLightAckDue(LIGHT_ACK_INTERVAL) && window.cumulative() > ackedSequence) {
            schedule.onLightAckSent();
            ackedSequence = window.cumulative();
            link.output().send(UdtAck.writeLight(buffer, terms.peerId(), ackedSequence), nowNs);
        }
    }

    /** Acknowledges what has come, ahead of a shutdown. */
    void sendPendingAck(long nowNs) {
        if (schedule.isPending() && !receiver.isOverrun()) {
            sendAck(nowNs);
        }
    }

    private void sendAck(long nowNs) {
        ackedSequence = window.cumulative();
        toldLimit = receiver.limit(nowNs);
        UdtAck.writeShort(
                buffer,
                terms.peerId(),
                history.add(nowNs),
                ackedSequence,
                micros(link.path().rtt.smoothedNs()),
                micros(link.path().rtt.deviationNs()),
                (int) Math.max(NO_ROOM_PACKETS, toldLimit - ackedSequence));
        rates.endPeriod(nowNs - ackNs);
        link.output().send(UdtAck.appendRates(buffer, rates.arrivalsPerSecond(), rates.capacityPerSecond()), nowNs);
        schedule.onAckSent();
        ackNs = nowNs;
        awaitsAck2 = true;
    }

    private static int micros(long nanos) {
        return (int) Math.min(Integer.MAX_VALUE / 8, Math.max(1, nanos / Time.MICROSECOND_NS));
    }

    private void sendNaks(long nowNs) {
        int count = window.takeDueGaps(link.path().rtt, nowNs, ranges);
        int lastEntryOffset = UdtHeader.BYTES + terms.payloadBytes() - UdtNak.MAX_ENTRY_BYTES;
        int range = 0;
        while (range < count) {
            int offset = UdtNak.begin(buffer, terms.peerId());
            for (; range < count && offset <= lastEntryOffset; range++) {
                offset = UdtNak.append(buffer, offset, ranges[2 * range], ranges[2 * range + 1]);
            }
            link.output().send(offset, nowNs);
            link.stats().count(Count.NAKS_SENT);
            nakNs = nowNs;
        }
    }
}
