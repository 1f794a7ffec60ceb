package io.tickwire.internal.channel;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.Receipt;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockQueue;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.send.ChannelGate;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/** One channel's unsent blocks, and the peer's credit for them. */
final class SendChannel {

    /** A channel that has sent nothing for this long is idle. */
    private static final long IDLE_NS = 2 * Time.SECOND_NS;

    final Channel channel;

    /** Where the channel stands in the fair queue, and when it last had its turn or began to wait. */
    long virtualTime;

    long servedNs;

    private final ChannelGate gate;

    private final Receipts receipts;

    private final boolean reliable;
    private final boolean latest;
    private final BlockQueue unsent = new BlockQueue();
    private long nextSequence;
    private long creditLimit;
    private int unsentBlocks;
    /** The credit and the need at the last request for more, so that each is asked about once. */
    private long askedAtLimit = -1;

    private long askedForLimit;
    /** The usual time from one fragment of a message to the next. */
    private long fragmentGapNs;

    /** Whether the peer has been sent the start of a message but not its end. */
    private boolean midMessage;

    SendChannel(Channel channel, ChannelGate gate, Receipts receipts, long first, long creditLimit) {

        this.channel = channel;
        this.gate = gate;

        this.receipts = receipts;

        this.reliable = channel.mode().isReliable();
        this.latest = channel.mode() == Channel.Mode.LATEST;
        this.nextSequence = first;
        this.creditLimit = creditLimit;
    }

    /** Queues a block of whole messages, which joins the last if it fits, or the fragments of one message. */
    void add(Block first, int blockBytes, long nowNs) {
        replaceUnsent();
        Block last = unsent.last();
        if (last != null
                && first.isPacked()
                && last.hasRoom(first.length, first.tagCount, first.deadlineNs, blockBytes)) {
            last.append(first);
            first.release();
            return;
        }
        Block block = first;
        while (block != null) {
            Block next = block.next;
            enqueue(block, nowNs);
            block = next;
        }
    }

    private void enqueue(Block block, long nowNs) {
        block.bornNs = nowNs;
        if (unsent.isEmpty()) {
            gate.setOldestQueuedNs(nowNs);
        }
        unsent.add(block);
        unsentBlocks++;
    }

    private void replaceUnsent() {
        if (latest) {
            int before = unsentBlocks;
            discardDueBy(Time.NEVER, Receipt.NOT_CONFIRMED);
            if (unsentBlocks < before) {
                receipts.onReplaced(); // Never more than one waits, since each replaces the one before.
            }
        }
    }

    /**
     * Discards the waiting messages that expire by a deadline. One that is partly sent is kept, or a busy channel might
     * never finish any.
     */
    void discardDueBy(long deadlineNs, Receipt fate) {
        Block block = unsent.removeAll();
        boolean begun = true;
        while (block != null) {
            Block next = block.next;
            begun &= !block.isFirst();
            if (begun || block.deadlineNs > deadlineNs) {
                unsent.add(block);
            } else {
                unsentBlocks--;
                gate.leave(block.admittedBytes);
                receipts.settle(block, fate);
            }
            block = next;
        }
        publishOldest();
    }

    /**
     * Discards what has expired, and returns the block that may go next. That is an expired one only in the middle of a
     * reliable message, where a drop request must go in its place so that the peer lets go of the rest.
     */
    @Nullable
    Block peek(long nowNs) {
        Block block = unsent.first();
        while (block != null
                && (block.deadlineNs <= nowNs ? !(reliable && midMessage) : wouldExpireMidway(block, nowNs))) {
            for (int rest = block.isFirst() ? block.tail.unsettledBlocks : 1; rest > 0; rest--) {
                receipts.settle(dequeue(), Receipt.EXPIRED);
            }
            block = unsent.first();
        }
        boolean lacksCredit =
                block != null && reliable && block.isFirst() && nextSequence + block.tail.unsettledBlocks > creditLimit;
        return lacksCredit ? null : block;
    }

    /**
     * Tells whether a message would expire before its last fragment left. Half a message is useless, so the next one
     * goes instead.
     */
    private boolean wouldExpireMidway(Block block, long nowNs) {
        return block.isFirst()
                && block.tail.next != null
                && block.deadlineNs < nowNs + (block.tail.unsettledBlocks - 1) * fragmentGapNs * 3 / 2;
    }

    /** Takes the block that {@link #peek} returned and numbers it. Returns it, or a copy that takes its place. */
    Block take(long nowNs) {
        fragmentGapNs += requireNonNull(unsent.first()).isFirst() ? 0 : (nowNs - servedNs - fragmentGapNs) / 8;
        servedNs = nowNs;
        Block block = dequeue();
        receipts.onSent(block);
        block.channelSequence = nextSequence;
        if (reliable || !(block.isFirst() && block.isLast())) {
            nextSequence++;
        }
        midMessage = !block.isLast() && block.deadlineNs > nowNs;
        return reliable ? gate.account.shrink(block) : block;
    }

    private Block dequeue() {
        Block block = unsent.remove();
        unsentBlocks--;
        gate.leave(block.admittedBytes);
        publishOldest();
        return block;
    }

    private void publishOldest() {
        Block oldest = unsent.first();
        gate.setOldestQueuedNs(oldest == null ? Time.NEVER : oldest.bornNs);
    }

    /** Returns when the first block expires. One that has, and waits to be dropped, needs no timer. */
    long expiryNs(long nowNs) {
        Block block = unsent.first();
        return block == null || block.deadlineNs <= nowNs ? Time.NEVER : block.deadlineNs;
    }

    boolean isEmpty() {
        return unsent.isEmpty();
    }

    long creditLimit() {
        return creditLimit;
    }

    void onCredit(long limit) {
        creditLimit = Math.max(creditLimit, limit);
    }

    /** Tells, once for each new state, that more is queued than the credit covers. */
    boolean takeNeedOfCredit() {
        if (!reliable
                || nextSequence + unsentBlocks <= creditLimit
                || (askedAtLimit == creditLimit && (neededLimit() <= creditLimit || askedForLimit == neededLimit()))) {
            return false;
        }
        askedAtLimit = creditLimit;
        askedForLimit = neededLimit();
        return true;
    }

    /** Returns the credit that the next message needs or, with nothing queued, all that this end may still use. */
    long neededLimit() {
        Block block = unsent.first();
        return block == null ? creditLimit : nextSequence + (block.isFirst() ? block.tail.unsettledBlocks : 1);
    }

    int unsentBlocks() {
        return unsentBlocks;
    }

    /**
     * Gives up the credit of an idle channel, which ties up the peer's memory. Tells whether a credit request should be
     * sent.
     */
    boolean reviewCredit(long nowNs) {
        if (!reliable || nowNs - servedNs < IDLE_NS) {
            return false;
        }
        if (unsent.isEmpty() && creditLimit > nextSequence + MemoryBudget.FLOOR_BLOCKS) {
            creditLimit = nextSequence + MemoryBudget.FLOOR_BLOCKS;
            return true;
        }
        return neededLimit() > creditLimit; // Ask again, in case an older request arrived after the newest.
    }

    void discardAll() {
        while (!unsent.isEmpty()) {
            receipts.settle(dequeue(), Receipt.NOT_CONFIRMED);
        }
    }
}
