package io.tickwire.internal.memory;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The one policy for an endpoint's pool, for both wires. Neither direction may take more than five eighths of it, so
 * full queues one way never stop the other. Within a direction, the less a channel needs a block, the more must be left
 * free for it to have one: see {@link Need}. Any thread may call. A race can overdraw by a message, which the levels
 * absorb.
 */
public final class MemoryBudget {
    /** Any channel may hold this many blocks, as long as sixteen others could too. It is also the first credit. */
    public static final int FLOOR_BLOCKS = 32;

    /** Messages up to this size may use the last sixteenth of the pool, where others get one block for each channel. */
    public static final int SMALL_BYTES = 512;

    /** Why blocks beyond the floor are wanted, with the eighths of the pool that must be left for greater needs. */
    public enum Need {
        /** For one whole message within the floor, which was sent unasked, and holds up its sender's window. */
        SHORT_MESSAGE(0),
        /** For one whole message, without which the channel cannot go on. */
        MESSAGE(1),
        /** For data that is waiting. A channel may have as much as is still left, so n of them get 1/(n + 1) each. */
        BACKLOG(3),
        /** As a backlog, for a small message, whose floor lasts until the pool is empty. */
        SMALL(3),
        /** As a backlog, for a peer that does not answer, which has no floor. */
        SILENT_PEER(3),

        /** For data that is only expected, shared in the same way. */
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

    /** The last sixteenth, and one short message above it. */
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

    /** Tells at little cost that a channel has room for one more block of a backlog. If not, it still may have. */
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
