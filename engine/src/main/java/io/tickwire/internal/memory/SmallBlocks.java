package io.tickwire.internal.memory;

import java.util.Queue;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * Blocks on the heap for small messages that await their ACK. They are made when the pool first runs short, and then
 * reused. Only the agent takes them, and any thread may release.
 */
final class SmallBlocks implements Block.Owner {
    private static final int BYTES = 256;
    private static final int CHUNK_BLOCKS = 64;

    private final Queue<Block> free = new MpscUnboundedAtomicArrayQueue<>(CHUNK_BLOCKS);
    private int unmadeBlocks;

    SmallBlocks(int maxBlocks) {
        unmadeBlocks = maxBlocks;
    }

    /** Returns a copy of an outgoing block of whole messages, or null if that is too large or there is none left. */
    @Nullable
    Block copyOf(Block block) {
        boolean fits = block.isFirst() && block.isLast() && block.length + block.tagCount * Long.BYTES <= BYTES;
        Block copy = fits ? take() : null;
        if (copy != null) {
            copy.copyUnsent(block);
        }
        return copy;
    }

    @Override
    public @Nullable Block take() {
        Block block = free.poll();
        if (block == null && unmadeBlocks > 0) {
            unmadeBlocks--;
            block = Block.unpooled(BYTES);
        }
        if (block != null) {
            block.reset(this);
        }
        return block;
    }

    @Override
    public void release(Block block) {
        free.add(block);
    }
}
