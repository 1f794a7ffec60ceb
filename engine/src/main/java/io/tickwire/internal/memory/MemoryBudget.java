package io.tickwire.internal.memory;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Decides who may take blocks from an endpoint's pool, on both wires. Sending and receiving may each fill five eighths
 * of it, so full queues one way never stop the other. Within a direction, a less urgent {@link Need} must leave more of
 * the pool free. Any thread may call. Racing threads can exceed a limit by one message, which the room left free
 * absorbs.
 */
public final class MemoryBudget {
    /**
     * A channel's floor: the blocks that it may always hold, unless the pool could not give sixteen others as many. It
     * is also a channel's first credit.
     */
    public static final int FLOOR_BLOCKS = 32;

    /** Messages up to this size may use the last sixteenth of the pool, where others get one block for each channel. */
    public static final int SMALL_BYTES = 512;

    /** Why blocks beyond the floor are wanted, with the eighths of the pool that must be left for greater needs. */
    public enum Need {
        /** For one message that fits the floor. It was sent without reserved memory, and blocks its sender's window. */
        SHORT_MESSAGE(0),
        /** For one whole message, without which the channel cannot go on. */
        MESSAGE(1),
        /** For data that is waiting. A channel may have as much as is still left, so n of them get 1/(n + 1) each. */
        BACKLOG(3),
        /** Like a backlog, for a small message. The channel keeps its floor until the pool is empty. */
        SMALL(3),
        /** Like a backlog, for a peer that does not answer. Its channels get no floor. */
        SILENT_PEER(3),

        /** For data that has yet to be sent to us. It is shared out as for a backlog. */
        AHEAD(4);

        private final int keptEighths;

        Need(int keptEighths) {
            this.keptEighths = keptEighths;
        }
    }

    final BlockPool pool;
    final SmallBlocks smallBlocks;
    /** The blocks that each direction holds or has promised. */
    private final AtomicInteger sending = new AtomicInteger();

    private final AtomicInteger receiving = new AtomicInteger();
    private final AtomicInteger promised = new AtomicInteger();
    private final int capacity;
    private final int eighth;

    /** What even a small pool keeps for one short message. No message is larger than a sixth of the pool. */
    private final int shortBlocks;

    /** What larger needs must leave free: a sixteenth of the pool, plus room for one short message. */
    final int leastKeptBlocks;

    public MemoryBudget(BlockPool pool) {
        this.pool = pool;
        capacity = pool.capacity();
        eighth = capacity / 8;
        smallBlocks = new SmallBlocks(capacity);
        shortBlocks = Math.min(FLOOR_BLOCKS, capacity / 6);
        leastKeptBlocks = eighth / 2 + shortBlocks;
    }

    public MemoryAccount newSendAccount() {
        return new MemoryAccount(this, sending);
    }

    public MemoryAccount newReceiveAccount() {
        return new MemoryAccount(this, receiving);
    }

    /** Returns the bytes of the blocks that hold messages. */
    public long bytesInUse() {
        return (long) Math.max(0, sending.get() + receiving.get() - promised.get()) * pool.blockBytes();
    }

    /** Returns the blocks that a direction may still take. */
    int freeBlocks(AtomicInteger direction) {
        return Math.min(capacity - sending.get() - receiving.get(), 5 * eighth - direction.get());
    }

    /**
     * A quick check that a channel has room for one more block. If it says no, {@link #roomBlocks} has the exact
     * answer.
     */
    boolean hasAmpleRoom(AtomicInteger direction, int committed) {
        return freeBlocks(direction) - committed > 4 * eighth + shortBlocks;
    }

    /** Returns how many more blocks a channel may have, which has {@code committed} already. */
    int roomBlocks(AtomicInteger direction, int committed, Need need) {
        int free = freeBlocks(direction);
        int floorFree = need == Need.SMALL ? free : free - eighth / 2;
        int floorRoom = need == Need.SILENT_PEER
                ? 0
                : Math.min(free, Math.max(1, Math.min(FLOOR_BLOCKS, floorFree / 16)) - committed);
        int keptBlocks = need == Need.SHORT_MESSAGE ? eighth / 2 : Math.max(need.keptEighths * eighth, leastKeptBlocks);
        int left = free - keptBlocks;
        boolean whole = need == Need.SHORT_MESSAGE || need == Need.MESSAGE;
        return Math.max(0, Math.max(floorRoom, whole ? left : (left - committed) / 2));
    }

    /** Only the agent calls this. */
    void onPromised(int blocks) {
        promised.lazySet(promised.get() + blocks);
    }
}
