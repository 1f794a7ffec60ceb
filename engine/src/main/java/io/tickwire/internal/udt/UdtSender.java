package io.tickwire.internal.udt;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.udt.UdtAck;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.codec.udt.UdtNak;
import io.tickwire.internal.channel.Receipts;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.congestion.UdtControl;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.path.ProbeSchedule;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Decides when UDT's data goes: by the peer's ACKs and NAKs, its flow window, congestion control and a probe timer. */
final class UdtSender {

    private static final long REFUSED_RETRY_NS = Time.MILLISECOND_NS;

    private final UdtLink link;
    private final SendWindow window;
    private final UdtPackets packets;
    private final CongestionControl congestion;
    private final NetworkPath path;
    private final LiveStats stats;
    private final int mssBytes;

    /** The lowest sequence that the peer has no room for. */
    private long flowLimit;

    private long noRoomNs;
    private long reopenedNs;
    private long reportedLostBelow;
    private long probedNs;

    private long sendDueNs = Time.NEVER;
    private boolean ready;

    UdtSender(UdtLink link, SendWindow window, SendChannels outgoing, Receipts receipts, long nowNs) {
        this.link = link;
        this.window = window;
        packets = new UdtPackets(link, window, outgoing, receipts, nowNs);
        congestion = link.path().congestion;
        stats = link.stats();
        mssBytes = link.terms().mssBytes();
        path = link.path();
        flowLimit = window.first() + link.terms().peerWindowPackets();
    }

    /** Takes an ACK of any length, and tells whether it was valid. */
    boolean onAck(Datagram datagram, long nowNs) {
        DirectBuffer ack = datagram.buffer;
        boolean light = datagram.length() == UdtAck.LIGHT_BYTES;
        if (!light && datagram.length() < UdtAck.SHORT_BYTES) {
            return false;
        }
        long sequence = UdtAck.sequence(ack, window.first());
        if (sequence > window.next()) {
            return false;
        }
        Block newest = window.unacknowledged(sequence - 1);
        long sentNs = newest != null && newest.sendCount == 1 ? newest.lastSentNs : 0;
        boolean current = sequence >= window.first();
        boolean progress = acknowledgeBelow(sequence, nowNs);
        if (light) {
            return true;
        }
        UnsafeBuffer buffer = link.buffer();
        link.output()
                .send(
                        UdtHeader.writeBare(
                                buffer,
                                UdtHeader.ACK2,
                                UdtHeader.info(ack),
                                link.terms().peerId()),
                        nowNs);
        if (current) {
            onRoom(UdtAck.freePackets(ack), nowNs);
            if (sentNs != 0 && UdtAck.rttMicros(ack) > 0) {
                // Ours includes the wait for the ACK timer, and libudt's starts at 100 ms: both err upward.
                long rttNs = Math.min(datagram.arrivalNs - sentNs, UdtAck.rttMicros(ack) * Time.MICROSECOND_NS);
                path.rtt.onSample(Math.max(1, rttNs));
                path.onTiming(sentNs, sentNs + rttNs, datagram.arrivalNs - sentNs, nowNs);
            }
            if (datagram.length() >= UdtAck.FULL_BYTES) {
                congestion.onReport(
                        toBytes(UdtAck.arrivalsPerSecond(ack)), toBytes(UdtAck.capacityPerSecond(ack)), nowNs);
            }
        }
        if (progress || (current && window.progressNs() >= nowNs - UdtControl.SYN_NS)) { // Or by light ACKs.
            congestion.onAckDone(nowNs);
        }
        return true;
    }

    private long toBytes(int packetCount) {
        return (long) Math.max(0, packetCount) * mssBytes;
    }

    private boolean acknowledgeBelow(long sequence, long nowNs) {
        if (sequence <= window.first()) {
            return false;
        }
        for (long next = window.first(); next < sequence; next++) {
            Block block = requireNonNull(window.unacknowledged(next));
            path.onAcknowledged(mssBytes, block.lastSentNs, Uplink.Place.OTHER, nowNs);
            path.loss.onFate(block.sendCount > 1);
        }
        window.acknowledgeBelow(sequence, nowNs);
        path.onAnswered();
        return true;
    }

    private void onRoom(int freePackets, long nowNs) {
        boolean full = freePackets <= UdtFeedback.NO_ROOM_PACKETS;
        flowLimit =
                window.first() + (full ? 0 : Math.min(freePackets, link.terms().peerWindowPackets()));
        if (full) {
            noRoomNs = nowNs;
        } else if (noRoomNs != 0) {
            noRoomNs = 0;
            path.onAnswered();
            reopenedNs = nowNs;
        }
    }

    /** Takes a NAK, and tells whether it was valid. A repeated one resends, but is not a second loss. */
    boolean onNak(DirectBuffer nak, int length, long nowNs) {
        if (!UdtNak.isWellFormed(nak, length)) {
            return false;
        }
        long from = window.first(); // Entries ascend, so that one NAK costs at most one pass over the window.
        for (int offset = UdtHeader.BYTES; offset < length; offset = UdtNak.next(nak, offset)) {
            long first = UdtNak.first(nak, offset, window.next());
            long last = UdtNak.last(nak, offset, window.next());
            if (first > last || last >= window.next()) {
                return false;
            }
            first = Math.max(first, from);
            for (long lost = Math.max(first, reportedLostBelow); lost <= last; lost++) {
                path.onLost(
                        mssBytes,
                        requireNonNull(window.unacknowledged(lost)).lastSentNs,
                        lost > first,
                        Uplink.Place.OTHER,
                        nowNs);
                stats.count(Count.DATAGRAMS_LOST);
            }
            window.onNak(first, last, path.rtt, nowNs);
            from = Math.max(from, last + 1);
            reportedLostBelow = Math.max(reportedLostBelow, from);
        }
        return true;
    }

    /** Sends up to about {@code budget} packets, resends first, and returns their number. */
    int send(int budget, long nowNs) {
        if (nowNs >= probeDueNs()) {
            probe(nowNs);
        }
        path.pacer.beginBurst(nowNs);
        ready = false;
        for (int sent = 0; ; sent++) {
            Block resend = window.peekResend(false);
            Block block = resend != null ? resend : packets.peekNew(nowNs);
            // The window counts all beyond the first gap, so a resend must pass it.
            long bytesInFlight = resend != null ? 0 : (long) window.size() * mssBytes;
            long flowAllowsNs = block == null ? Time.NEVER : resend != null ? nowNs : flowAllowsAtNs(nowNs);
            if (block == null
                    || flowAllowsNs > nowNs
                    || !path.pacer.allows(bytesInFlight, false)
                    || (sent >= budget && !path.pacer.isPairOpen())) {
                boolean allowed = path.pacer.endBurst(block == null ? 0 : 1, bytesInFlight, false, nowNs);
                ready = allowed && flowAllowsNs <= nowNs;
                sendDueNs = ready
                        ? Time.NEVER
                        : flowAllowsNs > nowNs
                                ? flowAllowsNs
                                : Math.max(nowNs + 1, path.pacer.allowsAtNs(bytesInFlight, false));
                return sent;
            }
            if (resend == null) {
                block = packets.admit(block, nowNs);
            }
            if (!packets.send(block, nowNs)) {
                path.pacer.endBurst(1, bytesInFlight, false, nowNs);
                sendDueNs = nowNs + REFUSED_RETRY_NS;
                return sent;
            }
            path.pacer.onSent(
                    mssBytes, false, resend == null && block.sequence % ProbeSchedule.PAIR_INTERVAL == 0, nowNs);
        }
    }

    /**
     * Returns when the peer's flow window takes a new packet. libudt does not announce new room, so one packet goes to
     * ask.
     */
    private long flowAllowsAtNs(long nowNs) {
        if (window.next() < flowLimit) {
            return nowNs;
        }
        return window.size() == 0
                ? Math.max(nowNs, Math.max(noRoomNs, window.progressNs()) + patienceNs())
                : Time.NEVER;
    }

    /** Tells whether data could go on at once, and only the last budget stopped it. */
    boolean isReady() {
        return ready;
    }

    long dueNs() {
        return Math.min(sendDueNs, probeDueNs());
    }

    /** Returns since when the peer has had room for data and acknowledged none, or {@link Time#NEVER}. */
    long waitingSinceNs() {
        // libudt says only once that it is full, however long its reader pauses.
        return window.size() == 0 || noRoomNs != 0 ? Time.NEVER : Math.max(window.progressNs(), reopenedNs);
    }

    /** Only progress puts the timer off. Were any packet to, a peer that keeps talking could stall us for good. */
    private long probeDueNs() {
        Block oldest = window.unacknowledged(window.first());
        return oldest == null
                ? Time.NEVER
                : Math.max(Math.max(oldest.lastSentNs, probedNs), window.progressNs()) + patienceNs();
    }

    private long patienceNs() {
        return path.probeDelayNs(path.rtt.timeoutNs() + 2 * UdtControl.SYN_NS);
    }

    /** Resends the oldest packet, for libudt NAKs only once, and the newest, whose arrival shows every other gap. */
    private void probe(long nowNs) {
        stats.count(Count.TAIL_PROBES);
        window.requestResend(requireNonNull(window.unacknowledged(window.first())));
        Block newest = requireNonNull(window.unacknowledged(window.next() - 1));
        if (nowNs - newest.lastSentNs >= path.rtt.timeoutNs()) {
            window.requestResend(newest);
        }
        probedNs = nowNs;
        path.onProbeSent();
    }
}
