package io.tickwire.internal.memory;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The share of the pool for one direction of one connection: it may hold as many blocks as are still spare. So n greedy
 * peers tend to 1/(n+1) of them each. Peers that never give any back can use them all up, so a reserve is kept for
 * those that hold only a few. Any thread may call.
 */
public final class MemoryAccount {
    private static final int FEW_BLOCKS = 8;

    private final BlockPool pool;
    private final AtomicInteger held = new AtomicInteger();

    public MemoryAccount(BlockPool pool) {
        this.pool = pool;
    }

    /** Returns a further share of the same pool. */
    public MemoryAccount another() {
        return new MemoryAccount(pool);
    }

    public boolean hasRoomFor(int blocks) {
        int wanted = held.get() + blocks;
        return wanted <= (wanted <= FEW_BLOCKS ? pool.freeBlocks() : pool.spareBlocks());
    }

    /** Bulk data gets half the share, so that it never takes the room of the same connection's game messages. */
    public boolean hasRoomToSend(int blocks, boolean bulk) {
        return hasRoomFor(bulk ? blocks + held.get() : blocks);
    }

    /** Tells whether there is room for a block that frees others, and so may go to twice the share. */
    public boolean hasRoomToUnblock() {
        return held.get() / 2 < pool.spareBlocks() || hasRoomFor(1);
    }

    /** Tells whether the pool has more than this many free. */
    public boolean leavesFree(int blocks) {
        return pool.freeBlocks() > blocks;
    }

    /** Takes a block whatever the share, or returns null if the pool is empty. */
    public @Nullable Block take() {
        Block block = pool.take();
        if (block != null) {
            block.account = this;
            held.incrementAndGet();
        }
        return block;
    }

    void release(Block block) {
        block.account = null;
        held.decrementAndGet();
        pool.release(block);
    }
}
