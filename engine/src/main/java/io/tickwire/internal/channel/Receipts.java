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
    private final AtomicLong messagesUnconfirmed;

    public Receipts(ConnectionHandle handle, AtomicLong messagesExpired, AtomicLong messagesUnconfirmed) {
        this.handle = handle;
        this.messagesExpired = messagesExpired;
        this.messagesUnconfirmed = messagesUnconfirmed;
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
        } else if (tail.receipt == Receipt.NOT_CONFIRMED) {
            messagesUnconfirmed.addAndGet(tail.messageCount);
        }
        if (tail.tagCount > 0) {
            handle.inboxes().post(tail, tail);
        } else {
            tail.release();
        }
    }
}
