package io.tickwire.internal.channel;

import io.tickwire.Receipt;
import io.tickwire.internal.exchange.ConnectionHandle;
import io.tickwire.internal.exchange.LiveStats;
import io.tickwire.internal.memory.Block;
import java.util.concurrent.atomic.AtomicLong;

/** Ends the life of outgoing blocks, and gives each tagged message exactly one receipt. */
public final class Receipts {
    private final ConnectionHandle handle;
    private final AtomicLong messagesExpired;

    public Receipts(ConnectionHandle handle, AtomicLong messagesExpired) {
        this.handle = handle;
        this.messagesExpired = messagesExpired;
    }

    /** Takes a block's fate. A fragmented message is delivered only if all of its blocks are. */
    public void settle(Block block, Receipt fate) {
        Block tail = block.tail;
        if (tail.receipt == Receipt.DELIVERED) {
            tail.receipt = fate;
        }
        if (block != tail) {
            block.release();
        }
        if (--tail.unsettledBlocks > 0) {
            return;
        }
        if (tail.receipt == Receipt.EXPIRED) {
            messagesExpired.addAndGet(tail.messageCount);
            handle.stats().add(LiveStats.Figure.MESSAGES_EXPIRED, tail.messageCount);
        }
        if (tail.tagCount > 0) {
            handle.inboxes().post(tail, tail);
        } else {
            tail.release();
        }
    }
}
