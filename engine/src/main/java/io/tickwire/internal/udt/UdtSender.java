package io.tickwire.internal.udt;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.udt.UdtAck;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.codec.udt.UdtNak;
import io.tickwire.internal.channel.Receipts;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.congestion.Pacer;
import io.tickwire.internal.congestion.UdtControl;
import io.tickwire.internal.exchange.LiveStats;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.reliability.LossMeter;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Decides when UDT's data goes: by the peer's ACKs and NAKs, its flow window, congestion control and a probe timer. */
final class UdtSender {
    private static final long MAX_BACKOFF_NS = 500 * Time.MILLISECOND_NS;
    private static final int MAX_DOUBLINGS = 6;
    private static final long REFUSED_RETRY_NS = Time.MILLISECOND_NS;

    private final UdtLink link;
    private final SendWindow window;
    private final UdtPackets packets;
    private final CongestionControl congestion;
    private final Pacer pacer;
    private final LossMeter loss = new LossMeter();
    private final LiveStats stats;
    private final int mssBytes;

    /** The lowest sequence that the peer has no room for. */
    private long flowLimit;

    private long noRoomNs;
    private long reopenedNs;
    private long reportedLostBelow;
    private long probedNs;
    private int probes;
    private boolean backlog;
    private long sendDueNs = Time.NEVER;

    UdtSender(UdtLink link, SendWindow window, SendChannels outgoing, Receipts receipts, long nowNs) {
        this.link = link;
        this.window = window;
        packets = new UdtPackets(link, window, outgoing, receipts, nowNs);
        congestion = link.congestion();
        stats = link.handle().stats();
        mssBytes = link.terms().mssBytes();
        pacer = new Pacer(mssBytes);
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
        UnsafeBuffer buffer = link.context().sendBuffer;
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
                link.rtt().onSample(Math.max(1, rttNs));
                congestion.onRtt(Math.max(1, rttNs), sentNs, nowNs);
            }
            if (datagram.length() >= UdtAck.FULL_BYTES) {
                congestion.onReport(
                        toBytes(UdtAck.arrivalsPerSecond(ack)), toBytes(UdtAck.capacityPerSecond(ack)), nowNs);
            }
        }
        if (progress || (current && window.progressNs() >= nowNs - UdtControl.SYN_NS)) { // Or by light ACKs.
            congestion.onAckDone(nowNs);
            stats.set(LiveStats.Figure.BANDWIDTH_BYTES_PER_SECOND, congestion.estimateBytesPerSecond());
            stats.setLossRate(loss.rate());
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
            congestion.onAcknowledged(mssBytes, block.lastSentNs, nowNs);
            loss.onFate(block.sendCount > 1);
        }
        window.acknowledgeBelow(sequence, nowNs);
        probes = 0;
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
            probes = 0;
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
                congestion.onLost(mssBytes, requireNonNull(window.unacknowledged(lost)).lastSentNs, nowNs);
                link.context().counters.datagramsLost.incrementAndGet();
                stats.add(LiveStats.Figure.DATAGRAMS_LOST, 1);
            }
            window.onNak(first, last, nowNs);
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
        pacer.refill(nowNs, congestion.paceBytesPerSecond(), backlog);
        boolean pairOpen = false;
        int sent = 0;
        while (true) {
            Block resend = window.peekResend(false);
            Block block = resend != null ? resend : packets.peekNew(nowNs);
            backlog = block != null;
            if (block == null) {
                sendDueNs = Time.NEVER;
                return sent;
            }
            sendDueNs = allowedAtNs(resend != null, pairOpen, nowNs);
            if (sendDueNs > nowNs) {
                congestion.onLimited();
                return sent;
            }
            if (sent >= budget && !pairOpen) {
                return sent;
            }
            if (resend == null) {
                packets.admit(block, nowNs);
            }
            if (!packets.send(block, nowNs)) {
                sendDueNs = nowNs + REFUSED_RETRY_NS;
                return sent;
            }
            pacer.onSent(mssBytes);
            pairOpen = resend == null && block.sequence % UdtRates.PAIR_INTERVAL == 0;
            sent++;
        }
    }

    private long allowedAtNs(boolean resend, boolean pairOpen, long nowNs) {
        if (!resend && window.next() >= flowLimit) {
            // libudt does not announce that it has room again, so one packet goes to ask.
            return window.size() == 0 ? Math.max(noRoomNs, window.progressNs()) + patienceNs() : Time.NEVER;
        }
        if (!resend && (long) window.size() * mssBytes >= congestion.windowBytes()) {
            return Time.NEVER;
        }
        return pairOpen || pacer.allows(false) ? nowNs : Math.max(nowNs + 1, pacer.wakeAtNs(false));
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
        long timeoutNs = link.rtt().timeoutNs() + 2 * UdtControl.SYN_NS;
        return Math.min(timeoutNs << probes, Math.max(MAX_BACKOFF_NS, timeoutNs));
    }

    /** Resends the oldest packet, for libudt NAKs only once, and the newest, whose arrival shows every other gap. */
    private void probe(long nowNs) {
        link.context().counters.tailProbes.incrementAndGet();
        window.requestResend(requireNonNull(window.unacknowledged(window.first())));
        Block newest = requireNonNull(window.unacknowledged(window.next() - 1));
        if (nowNs - newest.lastSentNs >= link.rtt().timeoutNs()) {
            window.requestResend(newest);
        }
        probedNs = nowNs;
        probes = Math.min(probes + 1, MAX_DOUBLINGS);
    }
}
