package io.tickwire.internal.udt;

import static java.util.Objects.requireNonNull;

import io.tickwire.Receipt;
import io.tickwire.codec.udt.UdtDrop;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.internal.channel.Receipts;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.udt.Udt;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Turns blocks into UDT's data packets and drop requests. */
final class UdtPackets {
    private final UdtLink link;
    private final SendWindow window;
    private final SendChannels outgoing;
    private final Receipts receipts;
    private final UnsafeBuffer buffer;
    private final boolean stream;
    private final long openedNs;
    private int messageNumber;
    private long messageStart;

    /** The channel whose message has begun, or -1: a message must be an unbroken run of sequences. */
    private int begunChannel = -1;

    UdtPackets(UdtLink link, SendWindow window, SendChannels outgoing, Receipts receipts, long nowNs) {
        this.link = link;
        this.window = window;
        this.outgoing = outgoing;
        this.receipts = receipts;
        buffer = link.buffer();
        stream = link.terms().mode() == Udt.Mode.STREAM;
        openedNs = nowNs;
    }

    /** Returns the next block that has not been sent, or null. */
    @Nullable
    Block peekNew(long nowNs) {
        if (begunChannel >= 0) {
            return outgoing.peek(begunChannel, nowNs);
        }
        Block block = outgoing.peek(nowNs, true);
        while (block != null && block.length == 0) { // A claim that was committed empty, which UDT cannot carry.
            receipts.settle(outgoing.take(block, nowNs), Receipt.NOT_CONFIRMED);
            block = outgoing.peek(nowNs, true);
        }
        return block;
    }

    /** Moves the block that {@link #peekNew} returned into the send window, and returns it as it stands there. */
    Block admit(Block next, long nowNs) {

        if (next.isFirst()) {
            messageNumber = UdtHeader.nextMessageNumber(messageNumber);
            messageStart = window.next();
            if (UdtHeader.MAX_SEQUENCE - UdtHeader.narrow(messageStart) < next.tail.unsettledBlocks) {
                neverExpire(next); // A drop request that names the highest sequence can hang libudt.
            }
        }
        Block block = outgoing.take(next, nowNs);
        window.add(block, nowNs);
        block.messageNumber = messageNumber;
        block.messageStart = messageStart;
        begunChannel = block.isLast() || block.deadlineNs <= nowNs ? -1 : block.channel;
        return block;
    }

    private static void neverExpire(Block first) {
        Block block = first;
        block.deadlineNs = Time.NEVER;
        while (!block.isLast()) {
            block = requireNonNull(block.next);
            block.deadlineNs = Time.NEVER;
        }
    }

    /** Sends a block of the window, or a drop request if it has expired. Returns false if the host refused it. */
    boolean send(Block block, long nowNs) {
        if (block.deadlineNs <= nowNs) {
            sendDrop(block, nowNs);
            return true;
        }
        int flags = (block.isFirst() ? UdtHeader.FIRST : 0)
                | (block.isLast() ? UdtHeader.LAST : 0)
                | (!stream && block.channel == UdtReceiver.ORDERED ? UdtHeader.IN_ORDER : 0);
        int micros = (int) ((nowNs - openedNs) / Time.MICROSECOND_NS);
        int offset = UdtHeader.writeData(
                buffer,
                block.sequence,
                flags,
                block.messageNumber,
                micros,
                link.terms().peerId());
        buffer.putBytes(offset, block.bytes, 0, block.length);
        if (!link.output().send(offset + block.length, nowNs)) {
            window.requestResend(block);
            block.sendCount = Math.max(1, block.sendCount); // So that it leaves the list of resends when it does go.
            return false;
        }
        if (block.sendCount > 0) {
            link.stats().count(Count.BLOCKS_RESENT);
        }
        window.onSent(block, nowNs);
        return true;
    }

    /** Names the message's exact range, and then its last sequence alone, for receivers that expect libudt's excess. */
    private void sendDrop(Block expired, long nowNs) {
        long first = expired.messageStart;
        long end = Math.max(first, window.first());
        for (Block block = window.unacknowledged(end);
                block != null && block.messageStart == first;
                block = window.unacknowledged(++end)) {
            block.dropped = true;
            window.onSent(block, nowNs);
        }
        int peerId = link.terms().peerId();
        link.output().send(UdtDrop.write(buffer, peerId, expired.messageNumber, first, end - 1), nowNs);
        if (first < end - 1) {
            link.output().send(UdtDrop.write(buffer, peerId, expired.messageNumber, end - 1, end - 1), nowNs);
        }
        link.stats().count(Count.DROP_REQUESTS_SENT);
    }
}
