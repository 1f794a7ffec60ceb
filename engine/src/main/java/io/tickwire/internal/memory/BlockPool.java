package io.tickwire.internal.memory;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Blocks of one size, allocated a slab at a time up to a limit. Who may have them is for its user to say. Any thread
 * may take and release. The free list is a lock-free stack, so the block that is reused is the one still in cache.
 */
public final class BlockPool implements Block.Owner {
    private static final int NONE = -1;
    private static final long ID_MASK = 0xFFFF_FFFFL;
    /** On closing, up to this many blocks that are still in use move to the heap, so that their slabs can be reused. */
    private static final int MAX_MOVED_BLOCKS = 1024;

    private final int blockBytes;
    private final int slabBlocks;
    private final int capacity;
    private final Executor onShortage;
    private final AtomicReferenceArray<Slab> slabs;
    private final AtomicInteger slabCount = new AtomicInteger();
    private final AtomicInteger inUse = new AtomicInteger();
    private final AtomicBoolean retrying = new AtomicBoolean();
    /** The top block's id, with a count of changes in the upper half to avoid the ABA problem. */
    private final AtomicLong top = new AtomicLong(ID_MASK);

    private volatile boolean shortOfMemory;
    private volatile boolean closed;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Slab(ByteBuffer memory, Block[] blocks) {}

    public BlockPool(int minBlockBytes, long limitBytes) {
        this(minBlockBytes, limitBytes, Runnable::run);
    }

    /**
     * Makes a pool. The JDK stalls for half a second before it refuses direct memory, so after one refusal the pool
     * asks only through {@code onShortage}, until it is given some again.
     */
    public BlockPool(int minBlockBytes, long limitBytes, Executor onShortage) {
        this.onShortage = onShortage;
        blockBytes = BitUtil.align(minBlockBytes, BitUtil.CACHE_LINE_LENGTH);
        slabBlocks = Slabs.BYTES / blockBytes;
        capacity = (int) Math.max(1, limitBytes / blockBytes);
        slabs = new AtomicReferenceArray<>((capacity + slabBlocks - 1) / slabBlocks);
    }

    int blockBytes() {
        return blockBytes;
    }

    int capacity() {
        return capacity;
    }

    /** Returns how many more {@link #take} can give, if there is direct memory. */
    public int freeBlocks() {
        return capacity - inUse.get();
    }

    public long bytesInUse() {
        return (long) inUse.get() * blockBytes;
    }

    private Block byId(int id) {
        return slabs.get(id / slabBlocks).blocks[id % slabBlocks];
    }

    @Override
    public @Nullable Block take() {
        Block block = pop(this);
        if (block != null) {
            inUse.incrementAndGet();
        }
        return block;
    }

    @Override
    public void release(Block block) {
        push(block); // First, so that a block which counts as free can be taken.
        inUse.decrementAndGet();
    }

    /** Takes a block for an owner that does its own counting. */
    @Nullable
    Block pop(Block.Owner owner) {
        Block block = closed ? null : popFree();
        while (block == null && grow()) {
            block = popFree();
        }
        if (block != null) {
            block.reset(owner);
        }
        return block;
    }

    private @Nullable Block popFree() {
        for (long seen = top.get(); (int) seen != NONE; seen = top.get()) {
            Block block = byId((int) seen);
            if (replaceTop(seen, block.nextFreeId)) {
                return block;
            }
        }
        return null;
    }

    void push(Block block) {
        long seen;
        do {
            seen = top.get();
            block.nextFreeId = (int) seen;
        } while (!replaceTop(seen, block.id));
    }

    private boolean replaceTop(long seen, int id) {
        return top.compareAndSet(seen, ((seen | ID_MASK) + 1) | (id & ID_MASK));
    }

    private boolean grow() {
        if (closed || slabCount.get() >= slabs.length()) {
            return false;
        }
        if (!shortOfMemory && addSlab()) {
            return true;
        }
        if (retrying.compareAndSet(false, true)) {
            onShortage.execute(() -> {
                addSlab();
                retrying.set(false);
            });
        }
        return false;
    }

    private boolean addSlab() {
        ByteBuffer memory = Slabs.take();
        shortOfMemory = memory == null;
        if (memory == null) {
            return false;
        }
        int index = slabCount.getAndUpdate(count -> Math.min(count + 1, slabs.length()));
        if (index == slabs.length()) {
            Slabs.giveBack(memory);
            return true;
        }
        Block[] blocks = new Block[Math.min(slabBlocks, capacity - index * slabBlocks)];
        Arrays.setAll(
                blocks, i -> new Block(index * slabBlocks + i, new UnsafeBuffer(memory, i * blockBytes, blockBytes)));
        slabs.set(index, new Slab(memory, blocks));
        for (int i = blocks.length - 1; i >= 0; i--) {
            push(blocks[i]);
        }
        return true;
    }

    /**
     * Gives out no more blocks, and gives back every slab that no block is using.
     *
     * @param moveRest whether blocks in use may move to the heap, which needs that no other thread touches them
     *     meanwhile
     */
    public void close(boolean moveRest) {
        closed = true;
        BitSet free = new BitSet();
        for (Block block = popFree(); block != null; block = popFree()) {
            free.set(block.id);
        }
        boolean moves =
                moveRest && Math.min(capacity, slabCount.get() * slabBlocks) - free.cardinality() <= MAX_MOVED_BLOCKS;
        for (int i = 0; i < slabCount.get(); i++) {
            Slab slab = slabs.get(i);
            if (slab != null && (moves || Stream.of(slab.blocks).allMatch(block -> free.get(block.id)))) {
                for (Block block : slab.blocks) {
                    byte[] copy = new byte[free.get(block.id) ? 0 : blockBytes];
                    block.bytes.getBytes(0, copy);
                    block.bytes.wrap(copy);
                }
                Slabs.giveBack(slab.memory);
            }
        }
        slabCount.set(0); // A second call finds nothing.
    }
}
