package io.tickwire.internal.memory;

import static java.util.Objects.requireNonNull;

import io.tickwire.Connection;
import io.tickwire.Receipt;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Up to a datagram of one channel's bytes, off-heap: whole messages, or one fragment. It has one owner at a time and
 * passes between threads only through queues. Receipt tags are stacked down from the end of its bytes.
 */
public final class Block {
    /** Stands in for a block that was dropped or has been delivered out of turn. */
    public static final Block GONE = new Block(-1, new UnsafeBuffer(0, 0));

    /** Gives out blocks, counts them, and takes them back. */
    public interface Owner {
        /** Returns a block, or null if there is none. */
        @Nullable
        Block take();

        void release(Block block);
    }

    static final int UNPOOLED = -1;

    /** Messages whose deadlines are this close share a block, and the earliest holds for all. */
    private static final long DEADLINE_SLACK_NS = Time.MILLISECOND_NS;

    private static final int SEALED = 0;
    private static final int OPEN = 1;
    private static final int APPENDING = 2;
    private static final AtomicIntegerFieldUpdater<Block> APPENDS =
            AtomicIntegerFieldUpdater.newUpdater(Block.class, "appends");

    public final UnsafeBuffer bytes;
    public @Nullable Block next;
    public int length;
    public int channel;

    /** {@link DataFrame#FIRST}, {@link DataFrame#LAST} and {@link DataFrame#PACKED}. */
    public int flags;

    public long sequence;
    public long channelSequence;

    /** The counter of the datagram that last carried it. */
    public long counter;

    /** When it was queued for sending, or when it arrived. */
    public long bornNs;

    /** Where the poller goes on reading: a byte offset, or in a receipt the index of a tag. */
    public int readPosition;

    // The rest is the sender's.

    /** Which flush it waits for on its way to the agent. */
    public long flushStamp;

    public long deadlineNs;
    public long lastSentNs;
    /** On UDT: its message's number, and the sequence of that message's first block. */
    public int messageNumber;

    public long messageStart;
    public int sendCount;
    /** How many ticks have carried parity that covers it, counting its own. */
    public int parityCount;

    /** The bytes that it counts for in its channel's gate while unsent. */
    public int admittedBytes;

    /** Whether a datagram with it, or with its drop request, was acknowledged. */
    public boolean acknowledged;

    /** Whether a drop request has taken its place. */
    public boolean dropped;

    /** The last block of its message. The fields below describe the whole message, and are valid only there. */
    public Block tail = this;

    public int messageBlocks;
    public int unsettledBlocks;
    public int messageCount;
    public int tagCount;

    /** The worst fate of any block of the message so far; null in a received block. */
    public @Nullable Receipt receipt;

    final int id;
    int nextFreeId;

    private @Nullable Owner owner;
    /** Only a block in a send queue is ever not sealed. */
    private volatile int appends;

    Block(int id, UnsafeBuffer bytes) {
        this.id = id;
        this.bytes = bytes;
    }

    /** Makes a block on the heap, for the rare message that was promised a place and finds the pool empty. */
    static Block unpooled(int bytes) {
        return new Block(UNPOOLED, new UnsafeBuffer(new byte[bytes]));
    }

    public boolean isFirst() {
        return (flags & DataFrame.FIRST) != 0;
    }

    public boolean isLast() {
        return (flags & DataFrame.LAST) != 0;
    }

    public boolean isPacked() {
        return (flags & DataFrame.PACKED) != 0;
    }

    /** Makes this an outgoing block of a message that ends in {@code tail}. */
    public void prepareToSend(int channel, int flags, long deadlineNs, Block tail) {
        this.channel = channel;
        this.flags = flags;
        this.deadlineNs = deadlineNs;
        this.tail = tail;
        tail.messageBlocks++;
        tail.unsettledBlocks++;
        tail.receipt = Receipt.DELIVERED;
    }

    /** Copies a block that has its channel sequence, and has yet to enter the send window. */
    void copyUnsent(Block from) {
        prepareToSend(from.channel, from.flags, from.deadlineNs, this);
        channelSequence = from.channelSequence;
        bornNs = from.bornNs;
        append(from);
    }

    /** Adds a copy of another outgoing block's whole messages. */
    public void append(Block from) {
        bytes.putBytes(length, from.bytes, 0, from.length);
        length += from.length;
        admittedBytes += from.admittedBytes;
        messageCount += from.messageCount;
        tagCount += from.tagCount;
        int tagBytes = from.tagCount * Long.BYTES;
        bytes.putBytes(
                bytes.capacity() - tagCount * Long.BYTES, from.bytes, from.bytes.capacity() - tagBytes, tagBytes);
    }

    /** Tells whether further messages, with their tags, may share this outgoing block. */
    public boolean hasRoom(int moreBytes, int moreTags, long theirDeadlineNs, int blockBytes) {
        long laterNs = theirDeadlineNs - deadlineNs;
        return isPacked()
                && length + moreBytes <= Math.min(blockBytes, bytes.capacity() - (tagCount + moreTags) * Long.BYTES)
                && laterNs >= 0
                && laterNs <= DEADLINE_SLACK_NS;
    }

    /** Lets any sender {@link #tryBeginAppend}. */
    public void allowAppends() {
        APPENDS.lazySet(this, OPEN);
    }

    /** Tells whether the caller now has the block to itself, until it calls {@link #allowAppends}. */
    public boolean tryBeginAppend() {
        return APPENDS.compareAndSet(this, OPEN, APPENDING);
    }

    /** Seals the block, unless a sender is writing to it. */
    public boolean tryEndAppends() {
        return appends == SEALED || APPENDS.compareAndSet(this, OPEN, SEALED);
    }

    /** Counts a message that ends in this block, and keeps its tag if it has one. */
    public void addMessage(long tag) {
        messageCount++;
        if (tag != Connection.NO_RECEIPT) {
            bytes.putLong(bytes.capacity() - ++tagCount * Long.BYTES, tag);
        }
    }

    public long tag(int index) {
        return bytes.getLong(bytes.capacity() - (index + 1) * Long.BYTES);
    }

    /** Returns the block to its pool. */
    public void release() {
        Owner holder = requireNonNull(owner, "released twice");
        owner = null;
        holder.release(this);
    }

    /** Releases a block and all that are linked behind it. */
    public static void releaseChain(@Nullable Block chain) {
        Block block = chain;
        while (block != null) {
            Block next = block.next;
            block.release();
            block = next;
        }
    }

    void reset(Owner holder) {
        owner = holder;
        next = null;
        tail = this;
        receipt = null;
        length = 0;
        readPosition = 0;
        sendCount = 0;
        parityCount = 0;
        admittedBytes = 0;
        messageBlocks = 0;
        unsettledBlocks = 0;
        messageCount = 0;
        tagCount = 0;
        acknowledged = false;
        dropped = false;
    }
}
