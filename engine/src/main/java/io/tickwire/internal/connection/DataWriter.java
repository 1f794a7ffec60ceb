package io.tickwire.internal.connection;

import io.tickwire.Limits;
import io.tickwire.Receipt;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.DropFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.exchange.ChannelTable;
import io.tickwire.internal.exchange.LiveStats;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.reliability.Repeats;
import io.tickwire.internal.reliability.SendWindow;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Chooses the data for a native datagram and writes it: resends first, then new blocks in turn, then repeats. */
final class DataWriter {
    private final NativeSession session;
    private final SendWindow window;
    private final SentDatagrams sent;
    private final Repeats repeats;
    private final ChannelTable channels;
    private final UnsafeBuffer buffer;
    private final int peerWindowBlocks;

    DataWriter(NativeSession session, int peerWindowBlocks) {
        this.session = session;
        this.peerWindowBlocks = peerWindowBlocks;
        window = session.sendWindow;
        sent = session.recovery.sent;
        channels = session.handle.channels();
        buffer = session.context.sendBuffer;
        int repeatBytesPerSecond = session.context.settings.get(Limits.REPEAT_BYTES_PER_SECOND);
        repeats = new Repeats(window, session.recovery.loss, session.rtt, repeatBytesPerSecond);
    }

    /** Returns the block to send next, or null. One that has been sent before is a resend. */
    @Nullable
    Block next(boolean bulkAllowed, long nowNs) {
        Block fresh = session.outgoing.peek(nowNs, bulkAllowed, window.hasRoom(peerWindowBlocks));
        Block urgentResend = window.peekResend(false);
        if (urgentResend != null) {
            return urgentResend;
        }
        Block bulkResend = window.peekResend(true);
        if (bulkResend == null) {
            return fresh;
        }
        boolean itsTurn = fresh == null ? bulkAllowed : isBulk(fresh);
        long waitedNs = nowNs - bulkResend.lastSentNs - session.rtt.currentNs();
        return itsTurn || waitedNs > SendChannels.MAX_WAIT_NS ? bulkResend : fresh;
    }

    boolean isBulk(Block block) {
        return channels.get(block.channel).priority() == 0;
    }

    long repeatDueNs(long nowNs) {
        return repeats.dueNs(nowNs);
    }

    /** Writes blocks while they fit. */
    int write(int offset, int end, boolean bulkAllowed, long nowNs) {
        int position = offset;
        for (Block block = next(bulkAllowed, nowNs);
                block != null && frameBytes(block, nowNs) <= end - position;
                block = next(bulkAllowed, nowNs)) {
            position = block.sendCount > 0 ? writeResend(block, position, nowNs) : writeNew(block, position, nowNs);
        }
        return position;
    }

    /** Writes the repeats that are ready and fit. */
    int writeRepeats(int offset, int end, long nowNs) {
        int position = offset;
        for (Block block = repeats.peek(sent.next(), nowNs);
                block != null && frameBytes(block, nowNs) <= end - position;
                block = repeats.peek(sent.next(), nowNs)) {
            repeats.take(block);
            session.context.counters.blocksRepeated.incrementAndGet();
            session.handle.stats().add(LiveStats.Figure.BLOCKS_REPEATED, 1);
            position = writeBlock(block, position, nowNs);
        }
        return position;
    }

    private int frameBytes(Block block, long nowNs) {
        if (block.deadlineNs <= nowNs) {
            return DropFrame.BYTES;
        }
        return DataFrame.headerBytes(isReliable(block) ? Frames.BLOCK : Frames.UNRELIABLE, block.flags) + block.length;
    }

    private boolean isReliable(Block block) {
        return channels.get(block.channel).mode().isReliable();
    }

    private int writeNew(Block block, int offset, long nowNs) {
        session.outgoing.take(block, nowNs);
        if (isReliable(block)) {
            window.add(block, nowNs);
            return writeReliable(block, offset, nowNs);
        }
        boolean wantsReceipt = block.tail.tagCount > 0;
        int end = writeFrame(block, offset, Frames.UNRELIABLE, wantsReceipt ? DataFrame.WANTS_RECEIPT : 0);
        if (wantsReceipt) {
            session.recovery.awaitReceipt(block);
        } else {
            session.receipts.settle(block, Receipt.DELIVERED); // Nobody asks; this leaves room to count an expiry.
        }
        return end;
    }

    private int writeResend(Block block, int offset, long nowNs) {
        if (block.deadlineNs > nowNs) {
            session.context.counters.blocksResent.incrementAndGet();
            session.handle.stats().add(LiveStats.Figure.BLOCKS_RESENT, 1);
        }
        return writeReliable(block, offset, nowNs);
    }

    private int writeReliable(Block block, int offset, long nowNs) {
        if (block.deadlineNs <= nowNs) {
            return writeDrop(block, offset, nowNs);
        }
        int end = writeBlock(block, offset, nowNs);
        if (channels.get(block.channel).repeats()
                && !isBulk(block)
                && block.isPacked()
                && !session.congestion.isLossCongestion(nowNs)) {
            repeats.plan(block, nowNs);
        }
        return end;
    }

    private int writeBlock(Block block, int offset, long nowNs) {
        int end = writeFrame(block, offset, Frames.BLOCK, block.sendCount > 0 ? DataFrame.COPY : 0);
        onReliableSent(block, nowNs);
        return end;
    }

    /** Writes one request for an expired block and for those right behind it that have expired too. */
    private int writeDrop(Block first, int offset, long nowNs) {
        int count = 0;
        for (Block block = first;
                block != null
                        && block.channel == first.channel
                        && block.deadlineNs <= nowNs
                        && count < DropFrame.MAX_BLOCKS;
                block = window.unacknowledged(first.sequence + count)) {
            block.dropped = true;
            block.counter = sent.next();
            onReliableSent(block, nowNs);
            count++;
        }
        session.context.counters.dropRequestsSent.incrementAndGet();
        return DropFrame.write(buffer, offset, first.channel, first.sequence, first.channelSequence, count);
    }

    private void onReliableSent(Block block, long nowNs) {
        window.onSent(block, nowNs);
        sent.addBlock(block.sequence);
    }

    private int writeFrame(Block block, int offset, int type, int flag) {
        block.counter = sent.next();
        int payloadOffset = DataFrame.writeHeader(
                buffer,
                offset,
                type,
                block.flags | flag,
                block.channel,
                block.length,
                block.channelSequence,
                block.sequence);
        buffer.putBytes(payloadOffset, block.bytes, 0, block.length);
        return payloadOffset + block.length;
    }
}
