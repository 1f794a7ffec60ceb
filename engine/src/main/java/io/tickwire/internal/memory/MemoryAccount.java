package io.tickwire.internal.memory;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * The blocks of the pool that one direction of one channel holds or has reserved. Any thread may take and release. Only
 * the agent reserves.
 */
public final class MemoryAccount implements Block.Owner {
    /** The size in blocks of a message of up to {@link MemoryBudget#SMALL_BYTES}, which mostly shares one. */
    public static final int SMALL_MESSAGE = 0;

    private static final AtomicIntegerFieldUpdater<MemoryAccount> HELD =
            AtomicIntegerFieldUpdater.newUpdater(MemoryAccount.class, "held");

    private final MemoryBudget budget;
    private final AtomicInteger direction;
    private volatile int held;
    private int reserved;

    MemoryAccount(MemoryBudget budget, AtomicInteger direction) {
        this.budget = budget;
        this.direction = direction;
    }

    public int heldBlocks() {
        return held;
    }

    public int reservedBlocks() {
        return reserved;
    }

    /** Returns how many more blocks it may take or reserve. */
    public int roomBlocks(MemoryBudget.Need need) {
        return budget.roomBlocks(direction, held + reserved, need);
    }

    /** Tells whether the direction has a block left at all. */
    public boolean hasFreeBlock() {
        return budget.freeBlocks(direction) > 0;
    }

    /** Tells whether a block can be taken so that one {@link MemoryBudget.Need#SHORT_MESSAGE} still fits. */
    public boolean hasRoomBesideShortMessage() {
        return budget.freeBlocks(direction) > budget.leastKeptBlocks;
    }

    /**
     * Tells whether a message may be queued. A channel's first message may use more of the pool than a backlog may. A
     * silent peer acknowledges nothing and so frees nothing; it gets no floor, and is the first to be refused.
     *
     * @param blocks its size, or {@link #SMALL_MESSAGE}
     */
    public boolean hasRoomToSend(int blocks, boolean peerSilent) {
        if (peerSilent) {
            return Math.max(1, blocks) <= roomBlocks(MemoryBudget.Need.SILENT_PEER);
        }
        if (blocks == SMALL_MESSAGE) {
            return budget.hasAmpleRoom(direction, held) || roomBlocks(MemoryBudget.Need.SMALL) > 0;
        }
        boolean first = blocks > 1 && held <= MemoryBudget.FLOOR_BLOCKS;
        return blocks <= roomBlocks(first ? MemoryBudget.Need.MESSAGE : MemoryBudget.Need.BACKLOG);
    }

    /** Sets how many blocks are kept free for this account. */
    public void reserve(int blocks) {
        assert blocks >= 0;
        if (blocks != reserved) {
            direction.addAndGet(blocks - reserved);
            budget.onPromised(blocks - reserved);
            reserved = blocks;
        }
    }

    /** Takes one of the reserved blocks. It is null only if the JVM is short of direct memory. */
    public @Nullable Block takeReserved() {
        assert reserved > 0;
        Block block = budget.pool.pop(this);
        if (block != null) {
            reserved--;
            budget.onPromised(-1);
            HELD.incrementAndGet(this);
        }
        return block;
    }

    /** Takes a block for a caller that has checked its room, or returns null if the pool is empty after all. */
    @Override
    public @Nullable Block take() {
        Block block = budget.pool.pop(this);
        if (block != null) {
            direction.incrementAndGet();
            HELD.incrementAndGet(this);
        }
        return block;
    }

    /**
     * Takes a block for a message that was admitted a moment ago. If the room has gone since, the block is on the heap.
     */
    public Block takeOrAllocate() {
        Block block = hasFreeBlock() ? take() : null;
        if (block == null) {
            block = Block.unpooled(budget.pool.blockBytes());
            block.reset(this);
            HELD.incrementAndGet(this);
        }
        return block;
    }

    /**
     * Returns the block to keep in the send window. While the pool is filling up that is a small copy, since a short
     * message would otherwise hold a whole pooled block for a round trip.
     */
    public Block shrink(Block sent) {
        Block copy = budget.hasAmpleRoom(direction, held) ? null : budget.smallBlocks.copyOf(sent);
        if (copy == null) {
            return sent;
        }
        sent.release();
        return copy;
    }

    @Override
    public void release(Block block) {
        HELD.decrementAndGet(this);
        if (block.id != Block.UNPOOLED) {
            budget.pool.push(block); // First, so that a block which counts as free can be taken.
            direction.decrementAndGet();
        }
    }
}
