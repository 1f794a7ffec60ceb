package io.tickwire.internal.channel;

import io.tickwire.Channel;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One incoming channel: its mode's rules, and the credit that keeps its unread blocks within the window. */
public final class ReceiveChannel {
    /** Unreliable fragments this far behind a whole message are taken for lost, not late. */
    private static final int REORDER_FRAGMENTS = 64;

    private final MessageSink events;
    private final int index;
    private final Channel.Mode mode;
    private final int windowBlocks;
    private final Framing framing;
    private final AtomicLong messagesRefused;
    private final Reassembly reassembly;
    private final MemoryAccount account;
    private final ReceiveCredit credit;
    /** The newest message of a latest channel whose reader is too far behind, linked from its last block back. */
    private @Nullable Block withheld;

    private long postedBlocks;

    private long newestCounter = Long.MIN_VALUE;
    private long wholeSequence;

    /** The number of blocks read at the last check, and since when none has been read although some wait. */
    private long checkedReadBlocks;

    private long unreadSinceNs = Time.NEVER;

    public ReceiveChannel(
            Channel.Mode mode,
            int index,
            MessageSink events,
            MemoryAccount account,
            Framing framing,
            int windowBlocks,
            int floorBlocks,
            long firstSequence,
            Counters counters) {
        this.events = events;
        this.mode = mode;
        this.index = index;
        this.account = account;
        this.framing = framing;
        this.windowBlocks = windowBlocks;
        messagesRefused = counters.get(Count.DROPPED_MESSAGES);
        reassembly = new Reassembly(firstSequence, this::post, counters.get(Count.DROPPED_FRAGMENTS));
        credit = new ReceiveCredit(
                account, reassembly, windowBlocks, floorBlocks, framing.blocksFor(framing.maxMessageBytes()));
        wholeSequence = firstSequence;
    }

    public boolean isReliable() {
        return mode.isReliable();
    }

    /** Returns a sequence within half the wire's range of any that an honest peer may send. */
    public long expectedSequence() {
        return isReliable() ? reassembly.first() + windowBlocks / 2 : reassembly.end();
    }

    public boolean isInWindow(long sequence) {
        return sequence < reassembly.first() - unreadBlocks() + windowBlocks;
    }

    /** Takes a block for reliable data, or returns null if there is no room. That is no fault of the peer's. */
    public @Nullable Block takeReliable(long sequence, boolean whole, int bytes) {
        Block block =
                credit.take(sequence, hasReadAll(), whole, mode == Channel.Mode.RELIABLE_ORDERED, needOf(whole, bytes));
        if (block == null) {
            reassembly.restartStuckClock();
        }
        return block;
    }

    public @Nullable Block takeUnreliable(boolean whole, int bytes) {
        return account.roomBlocks(!whole && hasReadAll() ? MemoryBudget.Need.MESSAGE : needOf(whole, bytes)) > 0
                ? account.take()
                : null;
    }

    private static MemoryBudget.Need needOf(boolean whole, int bytes) {
        return whole && bytes <= MemoryBudget.SMALL_BYTES ? MemoryBudget.Need.SMALL : MemoryBudget.Need.BACKLOG;
    }

    /** Takes over a block of a reliable channel. */
    public void addReliable(Block block) {
        reassembly.add(block, mode == Channel.Mode.RELIABLE_ORDERED);
    }

    public void drop(long sequence) {
        reassembly.drop(sequence);
    }

    /** Tells whether the application has kept up enough for more unreliable data. */
    public boolean hasRoom() {
        return mode == Channel.Mode.LATEST || unreadBlocks() < windowBlocks;
    }

    /** Gives up the unreliable fragments that are too far behind this one to be of its message, or late. */
    public void keepUpWith(long sequence) {
        reassembly.skipTo(sequence - REORDER_FRAGMENTS - framing.blocksFor(framing.maxMessageBytes()));
    }

    /** Takes over unreliable data, and returns false if it is certain not to reach the handler. */
    public boolean addUnreliable(Block block) {
        if (block.isFirst() && block.isLast()) {
            return post(block, block);
        }

        boolean kept = reassembly.add(block, false);
        reassembly.skipTo(wholeSequence - REORDER_FRAGMENTS);
        return kept;
    }

    private boolean post(Block last, Block first) {
        int blocks = 0;
        long bytes = 0;
        for (Block block = last; block != null; block = block.next) {
            blocks++;
            bytes += block.length;
        }
        if (blocks > 1) {
            wholeSequence = Math.max(wholeSequence, first.channelSequence);
        }
        // Datagram counters give the order of sending, so messages on a latest channel need no sequence of their own.
        boolean stale = mode == Channel.Mode.LATEST && first.counter < newestCounter;
        if (stale || (!first.isPacked() && bytes > framing.maxMessageBytes()) || !events.isServed(index)) {
            messagesRefused.incrementAndGet();
            Block.releaseChain(last);
            return false;
        }
        newestCounter = first.counter;
        if (mode == Channel.Mode.LATEST) {
            return postLatest(last);
        }
        postedBlocks += blocks;
        events.post(last, first);
        return true;
    }

    /**
     * Posts a message of a latest channel. A posted message may have been confirmed to its sender, so it cannot be
     * taken back. While the reader is too far behind, the newest message is therefore withheld and left unconfirmed, so
     * that a newer one can replace it.
     */
    private boolean postLatest(Block last) {
        if (withheld != null) {
            messagesRefused.incrementAndGet();
            Block.releaseChain(withheld);
        }
        withheld = last;
        if (!postWithheld(false)) {
            events.notifyAtRead(index, postedBlocks);
            return postWithheld(false); // The reader may have caught up before it saw the watch.
        }
        return true;
    }

    public boolean isWithholding() {
        return withheld != null;
    }

    /** Posts the withheld message if the reader has caught up, or anyway if {@code force}. Tells whether it did. */
    public boolean postWithheld(boolean force) {
        Block last = withheld;
        if (last == null) {
            return false;
        }
        Block first = last;
        int blocks = 1;
        for (; first.next != null; first = first.next) {
            blocks++;
        }
        // Room must be left for a message to withhold, and for its successor to arrive.
        if (!force
                && !hasReadAll()
                && (unreadBlocks() >= windowBlocks || account.roomBlocks(MemoryBudget.Need.BACKLOG) < 3 * blocks + 2)) {
            return false;
        }
        withheld = null;

        postedBlocks += blocks;
        events.post(last, first);
        return true;
    }

    /** Tells whether the application has read all that it was given. */
    private boolean hasReadAll() {
        return unreadBlocks() == 0;
    }

    private long unreadBlocks() {
        return postedBlocks - events.readBlocks(index);
    }

    /**
     * Raises the credit if it can, and tells whether it did. If not, and the sender is running short, it asks to be
     * told when the application has read more.
     */
    public boolean renewCredit(long nowNs) {
        long unread = unreadBlocks();
        if (credit.renew(unread, nowNs)) {
            return true;
        }
        if (unread > 0 && isCreditLow()) {
            long count = postedBlocks - unread + credit.stepBlocks(unread);
            events.notifyAtRead(index, count);
            return events.readBlocks(index) >= count && renewCredit(nowNs);
        }
        return false;
    }

    public boolean isCreditLow() {
        return credit.isLow();
    }

    /** Tells whether the sender waits for credit that only freed memory can bring. */
    public boolean awaitsMemory() {
        return hasReadAll() && credit.isBlocked();
    }

    public void onCreditRequest(long wantedLimit, int backlogBlocks) {
        credit.onRequest(wantedLimit, backlogBlocks, unreadBlocks());
    }

    public long creditLimit() {
        return credit.limit();
    }

    public long checkStuckNs(long nowNs) {
        return reassembly.checkStuckNs(nowNs);
    }

    /** Returns for how long the checks so far have found messages waiting and none read. */
    long checkUnreadNs(long nowNs) {
        long read = events.readBlocks(index);
        unreadSinceNs =
                read == postedBlocks ? Time.NEVER : read == checkedReadBlocks ? Math.min(unreadSinceNs, nowNs) : nowNs;
        checkedReadBlocks = read;
        return Math.max(0, nowNs - unreadSinceNs);
    }

    public boolean isWaiting() {
        return !reassembly.isEmpty();
    }

    /** Gives up all that waits for missing blocks. */
    public void discardWaiting() {
        reassembly.skipTo(reassembly.end());
        credit.end();
    }
}
