package io.tickwire.internal.nativewire;

import io.tickwire.Receipt;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.DropFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.internal.channel.Receipts;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockQueue;
import io.tickwire.internal.nativewire.datagram.BlockFrames;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.nativewire.repair.ParityWriter;
import io.tickwire.internal.nativewire.repair.RepairPolicy;
import io.tickwire.internal.nativewire.repair.Repeats;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/** Chooses the messages for a datagram and writes them: resends first, then new blocks in turn. */
final class DataWriter implements FrameSource {
    /** The token of unreliable data that wants a receipt. Any other is a block's sequence. */
    private static final long RECEIPT = -1;

    private final ChannelTable channels;
    private final SendChannels outgoing;
    private final SendWindow window;
    private final RepairPolicy policy;
    private final Repeats repeats;
    private final ParityWriter parity;
    private final Receipts receipts;
    private final LiveStats stats;
    private final int peerWindowBlocks;
    /** Unreliable blocks whose receipts wait for their datagrams' fate, in the order sent. */
    private final BlockQueue awaitingReceipt = new BlockQueue();

    /** Whether the last block was one that the peer had turned away. */
    private boolean retried;

    DataWriter(
            ChannelTable channels,
            SendChannels outgoing,
            SendWindow window,
            RepairPolicy policy,
            Repeats repeats,
            ParityWriter parity,
            Receipts receipts,
            LiveStats stats,
            int peerWindowBlocks) {
        this.channels = channels;
        this.outgoing = outgoing;
        this.window = window;
        this.policy = policy;
        this.repeats = repeats;
        this.parity = parity;
        this.receipts = receipts;
        this.stats = stats;
        this.peerWindowBlocks = peerWindowBlocks;
    }

    /** Returns the block to send next, or null. One that has been sent before is a resend. */
    @Nullable
    Block next(boolean bulkAllowed, NetworkPath path, long nowNs) {
        Block fresh = outgoing.peek(
                nowNs,
                bulkAllowed,
                path.congestion.isHoldingGame(nowNs),
                window.openChannels(peerWindowBlocks),
                window.mayBeginFragments(peerWindowBlocks));
        Block urgentResend = window.peekResend(false);
        if (urgentResend != null) {
            // What the peer turned away may wait for the memory that only new blocks can free, so the two take turns.
            return retried && fresh != null && window.isPaused(urgentResend) ? fresh : urgentResend;
        }
        Block bulkResend = window.peekResend(true);
        if (bulkResend == null) {
            return fresh;
        }
        // A bulk resend goes when it is bulk's turn, or when game messages have kept it waiting too long.
        boolean itsTurn = fresh == null ? bulkAllowed : isBulk(fresh);
        long waitedNs = nowNs - bulkResend.lastSentNs - path.rtt.currentNs();
        return itsTurn || (waitedNs > SendChannels.MAX_WAIT_NS && path.congestion.isHoldingGame(nowNs))
                ? bulkResend
                : fresh;
    }

    /** Tells whether no data and no repair waits. */
    boolean isIdle() {
        return outgoing.isEmpty()
                && window.peekResend(false) == null
                && window.peekResend(true) == null
                && repairDueNs() == Time.NEVER;
    }

    /** Returns how many blocks wait on the channel of one that does. */
    int blocksLeft(Block waiting) {
        return Math.max(1, outgoing.unsentBlocks(waiting.channel));
    }

    boolean isTransfer(Block block) {
        return channels.isSystem(block.channel);
    }

    boolean isBulk(Block block) {
        return channels.get(block.channel).priority() == 0;
    }

    long repairDueNs() {
        return Math.min(repeats.aloneDueNs(), parity.frameDueNs());
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        while (out.dataAllowed) {
            Block block = next(out.bulkAllowed, out.path(), nowNs);
            if (block == null || !out.makeRoom(frameBytes(block, nowNs))) {
                return;
            }
            retried = window.isPaused(block);
            out.hasGameData |= !isBulk(block);
            RepairPolicy.Repair repair = block.deadlineNs <= nowNs
                    ? RepairPolicy.Repair.NONE
                    : policy.choose(block, channels.get(block.channel), out.path(), nowNs);
            out.hasUnreliableFragment |= repair == RepairPolicy.Repair.PARITY && !isReliable(block);
            if (block.sendCount == 0) {
                block = outgoing.take(block, nowNs);
                writeNew(out, block, nowNs);
            } else {
                stats.count(Count.BLOCKS_RESENT, block.deadlineNs > nowNs ? 1 : 0);
                writeReliable(out, block, nowNs);
            }
            if (repair == RepairPolicy.Repair.REPEAT && block.sendCount == 1) {
                repeats.protect(block);
            } else if (repair == RepairPolicy.Repair.PARITY) {
                out.cover();
            }
        }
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

    private void writeNew(DatagramBuilder out, Block block, long nowNs) {
        if (isReliable(block)) {
            window.add(block, nowNs);
            writeReliable(out, block, nowNs);
        } else if (block.tail.tagCount > 0) {
            BlockFrames.write(out, block, Frames.UNRELIABLE, DataFrame.WANTS_RECEIPT);
            out.track(RECEIPT);
            awaitingReceipt.add(block);
        } else {
            BlockFrames.write(out, block, Frames.UNRELIABLE, 0);
            receipts.settle(block, Receipt.DELIVERED); // Nobody asks for its fate, so this only frees it.
        }
    }

    private void writeReliable(DatagramBuilder out, Block block, long nowNs) {
        if (block.deadlineNs <= nowNs) {
            writeDrop(out, block, nowNs);
            return;
        }
        BlockFrames.writeReliable(out, block, window, nowNs);
    }

    /** Writes one request for an expired block and for those right behind it that have expired too. */
    private void writeDrop(DatagramBuilder out, Block first, long nowNs) {
        int count = 0;
        for (Block block = first;
                block != null
                        && block.channel == first.channel
                        && block.deadlineNs <= nowNs
                        && count < DropFrame.MAX_BLOCKS;
                block = window.unacknowledged(first.sequence + count)) {
            block.dropped = true;
            block.counter = out.counter();
            window.onSent(block, nowNs);
            out.track(block.sequence);
            count++;
        }
        stats.count(Count.DROP_REQUESTS_SENT);
        out.addData(
                DropFrame.write(out.buffer, out.position, first.channel, first.sequence, first.channelSequence, count));
    }

    @Override
    public void onAcknowledged(long token) {
        window.acknowledge(token);
    }

    @Override
    public void onLost(long token, long counter) {
        window.onCopyLost(token, counter);
    }

    @Override
    public void onTurnedAway(long token, long retryNs) {
        window.onTurnedAway(token, retryNs);
    }

    @Override
    public void onSettled(long token, boolean arrived) {
        if (token == RECEIPT) {
            receipts.settle(awaitingReceipt.remove(), arrived ? Receipt.DELIVERED : Receipt.NOT_CONFIRMED);
        }
    }
}
