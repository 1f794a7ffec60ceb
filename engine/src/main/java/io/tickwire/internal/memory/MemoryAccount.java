package io.tickwire.internal.memory;

import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One connection's share of the pool: it may hold as many blocks as are still free. So n greedy peers get 1/(n+1) of
 * the pool each, and as much again stays free for everyone else. Any thread may call.
 */
public final class MemoryAccount {
    private final BlockPool pool;
    private final AtomicInteger held = new AtomicInteger();

    public MemoryAccount(BlockPool pool) {
        this.pool = pool;
    }

    public boolean hasRoomFor(int blocks) {
        return held.get() + blocks <= pool.freeBlocks();
    }

    /** Bulk data gets half the share, so that it never takes the room of the same connection's game messages. */
    public boolean hasRoomToSend(int blocks, boolean bulk) {
        return hasRoomFor(bulk ? blocks + held.get() : blocks);
    }

    /** Tells whether there is room for a block that frees others, and so may go to twice the share. */
    public boolean hasRoomToUnblock() {
        return held.get() / 2 < pool.freeBlocks();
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
