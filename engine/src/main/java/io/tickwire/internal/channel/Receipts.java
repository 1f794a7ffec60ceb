package io.tickwire.internal.channel;

import io.tickwire.Receipt;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;

/** Ends the life of outgoing blocks, and gives each tagged message exactly one receipt. */
public final class Receipts implements SendWindow.Listener {
    private final MessageSink sink;
    private final LiveStats stats;

    public Receipts(MessageSink sink, LiveStats stats) {
        this.sink = sink;
        this.stats = stats;
    }

    void onSent(Block block) {
        stats.countSent(block);
    }

    /** Counts a message that a newer one has replaced. */
    void onReplaced() {
        stats.count(Count.MESSAGES_REPLACED);
    }

    /** Takes a block's fate. A fragmented message is delivered only if all of its blocks are. */
    @Override
    public void settle(Block block, Receipt fate) {
        Block tail = block.tail;
        assert tail.unsettledBlocks > 0 : "a block was settled twice";
        if (tail.receipt == Receipt.DELIVERED) {
            tail.receipt = fate;
        }
        if (block != tail) {
            block.release();
        }
        if (--tail.unsettledBlocks > 0) {
            return;
        }
        if (tail.receipt != Receipt.DELIVERED) {
            stats.count(
                    tail.receipt == Receipt.EXPIRED ? Count.MESSAGES_EXPIRED : Count.MESSAGES_UNCONFIRMED,
                    tail.messageCount);
        }
        if (tail.tagCount > 0) {
            if (tail.receipt == Receipt.DELIVERED) {
                stats.setDeliveredTag(tail.channel, tail.tag(tail.tagCount - 1));
            }
            sink.post(tail, tail);
        } else {
            tail.release();
        }
    }
}
