package io.tickwire.internal.send;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.session.PackedMessages;
import io.tickwire.internal.memory.Block;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One channel's messages on their way from any thread to the agent, already in the blocks that will be sent. A sender
 * appends a small message to the newest block, or else pushes a block. The queue is in its {@link SendLine} exactly
 * while it has blocks.
 */
public final class SendQueue extends SendLine.Entry {
    /** Takes the messages, on the agent. */
    public interface Reader {
        /** Takes over a block of whole messages, or the linked fragments of one. */
        void onBlocks(Block first, long nowNs);
    }

    private static final AtomicReferenceFieldUpdater<SendQueue, Block> NEWEST =
            AtomicReferenceFieldUpdater.newUpdater(SendQueue.class, Block.class, "newest");

    private final FlushHold hold;
    private final Reader reader;
    /** The first block of the newest message. Each message's last block links to the message before. */
    private volatile @Nullable Block newest;

    SendQueue(FlushHold hold, Reader reader) {
        this.hold = hold;
        this.reader = reader;
    }

    /** Adds a message to the newest block, if that has room and no other thread is using it. */
    boolean tryAppend(Object source, int offset, int length, long tag, long deadlineNs, int blockBytes) {
        Block block = newest;
        // A block that has been flushed is not even locked, which would keep the agent from it.
        if (block == null || block.flushStamp != hold.stamp() || !block.tryBeginAppend()) {
            return false;
        }
        try {
            // Since the first look it may have been sent, and reused in another queue.
            boolean fits = block == newest
                    && block.flushStamp == hold.stamp()
                    && block.hasRoom(PackedMessages.prefixBytes(length) + length, 1, deadlineNs, blockBytes);
            if (fits) {
                Payloads.pack(source, offset, length, tag, block);
            }
            return fits;
        } finally {
            block.allowAppends();
        }
    }

    void push(Block first) {
        long stamp = hold.stamp();
        first.flushStamp = stamp;
        Block before;
        do {
            before = newest;
            first.tail.next = before;
        } while (!NEWEST.compareAndSet(this, before, first));
        if (before == null) {
            hold.line.add(this);
        }
        // A flush that came in between may have found nothing to release.
        if (stamp == FlushHold.NONE ? before == null : stamp != hold.stamp()) {
            hold.line.signal();
        }
    }

    @Override
    boolean read(long nowNs) {
        Block oldest = null;
        for (Block message = takeReleased(); message != null; ) {
            Block older = message.tail.next;
            message.tail.next = oldest;
            oldest = message;
            message = older;
        }
        for (Block message = oldest; message != null; ) {
            Block newer = message.tail.next;
            message.tail.next = null;
            reader.onBlocks(message, nowNs);
            message = newer;
        }
        return oldest != null;
    }

    /** Cuts off all that is older than any block which awaits a flush or is being written. */
    private @Nullable Block takeReleased() {
        Block top = requireNonNull(newest);
        long stamp = hold.stamp();
        Block kept = null;
        for (Block message = top; message != null; message = message.tail.next) {
            if (stamp != FlushHold.NONE && message.flushStamp == stamp) {
                kept = message;
            } else if (!message.tryEndAppends()) {
                kept = message;
                hold.line.retry();
            }
        }
        if (kept == null) {
            if (NEWEST.compareAndSet(this, top, null)) {
                return top;
            }
            kept = requireNonNull(newest);
            while (kept.tail.next != top) {
                kept = requireNonNull(kept.tail.next);
            }
            hold.line.retry();
        }
        Block released = kept.tail.next;
        kept.tail.next = null;
        hold.line.add(this);
        return released;
    }
}
