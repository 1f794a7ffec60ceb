package io.tickwire.internal.udt;

import io.tickwire.Limits;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.udt.UdtDrop;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.internal.channel.Reassembly;
import io.tickwire.internal.channel.ReceiveCredit;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.reliability.InboundLoss;
import io.tickwire.internal.reliability.ReceiveWindow;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Settings;
import io.tickwire.udt.Udt;
import org.agrona.DirectBuffer;

/** UDT's incoming data. All of it is one run of sequences, whichever channel a message's in-order flag puts it on. */
final class UdtReceiver {
    /** The indexes of the channels in {@link Udt.Mode#protocol()}. A stream has only the first. */
    static final int ORDERED = 0;

    static final int UNORDERED = 1;

    private static final int WHOLE = UdtHeader.FIRST | UdtHeader.LAST;

    final ReceiveWindow window;

    private final LiveStats stats;
    private final InboundLoss loss;
    private final RttEstimator rtt;
    private final MemoryAccount account;
    private final ReceiveCredit credit;
    private final int messagePackets;
    private final MessageSink events;
    private final Reassembly reassembly;
    private final boolean stream;
    private final int windowPackets;
    private final int maxMessageBytes;

    private long postedPackets;

    private boolean overrun;
    /** Whether the last packet found no room. */
    private boolean refused;

    /**
     * The shortest packet so far that did not end its message. Senders fill such packets, so this times their count is
     * a lower bound on a message's size.
     */
    private int shortestPartBytes = Integer.MAX_VALUE;

    UdtReceiver(UdtLink link, MessageSink events, MemoryAccount account, Settings settings) {
        long first = link.terms().firstSequence();
        stats = link.stats();
        loss = new InboundLoss(first, 1); // A resend keeps its number, so a gap that fills was a loss all the same.
        rtt = link.path().rtt;
        this.account = account;
        this.events = events;
        stream = link.terms().mode() == Udt.Mode.STREAM;
        windowPackets = settings.get(Udt.FLOW_WINDOW_PACKETS);
        maxMessageBytes = settings.get(Limits.MAX_MESSAGE_BYTES);

        window = new ReceiveWindow(first, windowPackets);
        reassembly = new Reassembly(first, this::post, stats.counters.get(Count.DROPPED_FRAGMENTS));
        messagePackets = stream
                ? 1
                : Math.min(windowPackets, maxMessageBytes / link.terms().payloadBytes() + 1);
        credit = new ReceiveCredit(account, reassembly, windowPackets, windowPackets, messagePackets);
    }

    int windowPackets() {
        return windowPackets;
    }

    /** Returns the lowest sequence beyond the flow window. */
    private long windowEnd() {
        return reassembly.first() - unreadPackets() + windowPackets;
    }

    /**
     * Returns the lowest sequence that there is no room for, in the window or in the memory. Every ACK tells it anew.
     */
    long limit(long nowNs) {
        long unread = unreadPackets();
        credit.renew(unread, nowNs);
        // Unreserved room is offered to every peer at once. One that has just lost that race needs a promise.
        int room = refused && !stream ? 0 : credit.roomBlocks(stream);
        if (unread == 0
                && room + account.reservedBlocks() <= UdtFeedback.NO_ROOM_PACKETS
                && (refused || !reassembly.isEmpty())) {
            reassembly.restartStuckClock();
            credit.reserveForNextMessage(messagePackets, messagePackets);
        }
        return Math.min(windowEnd(), reassembly.end() + room + account.reservedBlocks());
    }

    /** Has the session run again when the application has read a part of what waits. */
    void watchReader() {
        for (int channel = ORDERED; channel <= (stream ? ORDERED : UNORDERED); channel++) {
            events.notifyAtRead(channel, events.readBlocks(channel) + Math.max(1, unreadPackets() / 4));
        }
    }

    long unreadPackets() {
        return postedPackets - events.readBlocks(ORDERED) - (stream ? 0 : events.readBlocks(UNORDERED));
    }

    void onData(Datagram datagram, long sequence, long nowNs) {
        if (window.isDuplicate(sequence)) {
            stats.count(Count.BLOCKS_DUPLICATE);
            return;
        }
        if (sequence >= windowEnd()) {
            stats.count(Count.DROPPED_BEYOND_WINDOW);
            return;
        }
        loss.onArrival(sequence);
        stats.setInboundLossRate(loss.rate());
        int flags = stream ? WHOLE | UdtHeader.IN_ORDER : UdtHeader.flags(datagram.buffer);
        boolean ordered = (flags & UdtHeader.IN_ORDER) != 0;
        Block block = credit.take(
                sequence, unreadPackets() == 0, (flags & WHOLE) == WHOLE, ordered, MemoryBudget.Need.BACKLOG);
        refused = block == null;
        if (block == null) {
            reassembly.restartStuckClock();
            stats.count(Count.DROPPED_NO_MEMORY);
            return;
        }
        block.channel = ordered ? ORDERED : UNORDERED;
        block.flags = ((flags & UdtHeader.FIRST) == 0 ? 0 : DataFrame.FIRST)
                | ((flags & UdtHeader.LAST) == 0 ? 0 : DataFrame.LAST);
        block.channelSequence = sequence;
        block.bornNs = datagram.arrivalNs;
        block.length = datagram.length() - UdtHeader.BYTES;
        block.bytes.putBytes(0, datagram.buffer, UdtHeader.BYTES, block.length);
        window.onArrival(sequence, false, rtt, nowNs);
        if (!block.isLast()) {
            shortestPartBytes = Math.min(shortestPartBytes, block.length);
        }
        reassembly.add(block, ordered);
        long parts = reassembly.cursor() - reassembly.first();
        overrun |= parts >= windowPackets || parts * shortestPartBytes > maxMessageBytes;
    }

    /**
     * Returns for how long the checks so far have found the same packet missing. Time in which our reader is behind
     * does not count.
     */
    long checkStuckNs(long nowNs) {
        if (unreadPackets() > 0) {
            reassembly.restartStuckClock();
            return 0;
        }
        return reassembly.checkStuckNs(nowNs);
    }

    /**
     * Gives up what is missing of a range. libudt names one sequence too many, which belongs to the next message, so
     * the last of several is left to be asked for again. An exact sender then names it alone.
     */
    boolean onDrop(DirectBuffer packet, int length, long nowNs) {
        if (stream || length < UdtDrop.BYTES) {
            return false;
        }
        long first = UdtDrop.first(packet, window.next());
        long last = UdtDrop.last(packet, window.next());
        long end = Math.min(Math.max(last, first + 1), windowEnd());
        for (long sequence = Math.max(first, window.cumulative()); sequence < end && first <= last; sequence++) {
            if (!window.isDuplicate(sequence)) {
                window.onArrival(sequence, false, rtt, nowNs);
                reassembly.drop(sequence);
            }
        }
        return first <= last;
    }

    private boolean post(Block last, Block first) {
        int packets = 0;
        long bytes = 0;
        for (Block block = last; block != null; block = block.next) {
            block.channel = first.channel;
            packets++;
            bytes += block.length;
        }
        overrun |= !stream && bytes > maxMessageBytes;
        if (overrun) {
            Block.releaseChain(last);
            return false;
        }
        postedPackets += packets;
        events.post(last, first);
        return true;
    }

    /** Tells whether a message was too large. UDT cannot refuse one, so the connection must end. */
    boolean isOverrun() {
        return overrun;
    }

    boolean isMissingData() {
        return window.isMissingBlocks() || !reassembly.isEmpty();
    }

    String describeLimit() {
        return maxMessageBytes + " bytes or " + windowPackets + " packets";
    }

    void discardWaiting() {
        reassembly.skipTo(reassembly.end());
        credit.end();
    }
}
