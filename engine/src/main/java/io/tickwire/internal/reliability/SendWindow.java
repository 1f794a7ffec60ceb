package io.tickwire.internal.reliability;

import io.tickwire.Receipt;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockRing;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/** Reliable blocks from their first send until the cumulative ACK passes them, and which of them to send again. */
public final class SendWindow {
    /** Takes over blocks that leave the window. */
    public interface Listener {
        void settle(Block block, Receipt fate);
    }

    private final BlockRing ring;

    private final Listener listener;
    private final long bulkChannels;

    // Two lists, so that a game message's resend never queues behind a download's.
    private final LossList urgentResends = new LossList();
    private final LossList bulkResends = new LossList();

    private long next;
    private long progressNs;

    /**
     * Blocks that the peer had no room for. Each channel retries one at a time, and two more for each that the peer
     * accepts.
     */
    private final LossList parked = new LossList();
    /** A bit for each channel that has such blocks, and so sends no new ones. */
    private long pausedChannels;

    private long parkedRetryNs = Time.NEVER;
    private long lastTurnedAway = Long.MIN_VALUE;

    /** Makes a window; {@code bulkChannels} has a bit for each channel of priority 0. */
    public SendWindow(long firstSequence, long bulkChannels, Listener listener) {
        this.ring = new BlockRing(firstSequence);
        this.next = firstSequence;

        this.bulkChannels = bulkChannels;
        this.listener = listener;
    }

    /** Returns the lowest sequence that is not acknowledged. */
    public long first() {
        return ring.first();
    }

    /** Returns the sequence that the next new block gets. */
    public long next() {
        return next;
    }

    public int size() {
        return (int) (next - first());
    }

    /** Tells whether every block below a sequence has arrived, even if the peer's cumulative ACK is one short. */
    public boolean hasArrivedBelow(long sequence) {
        return first() >= sequence || (first() == sequence - 1 && unacknowledged(first()) == null);
    }

    /** Returns when the window last advanced, or the peer last reported that it had no room. */
    public long progressNs() {
        return progressNs;
    }

    /** Notes that the peer has reported a lack of room, so that the wait does not count as a stall. */
    public void restartStallTimer(long nowNs) {
        progressNs = nowNs;
    }

    /** Pauses the channel of a block that the peer had no room for. The other channels go on. */
    public void onTurnedAway(long sequence, long retryNs) {
        Block block = unacknowledged(sequence);
        if (block != null) {
            pausedChannels |= 1L << block.channel;
            lastTurnedAway = Math.max(lastTurnedAway, sequence);
            parkedRetryNs = Math.min(parkedRetryNs, retryNs);
        }
    }

    /** Returns a bit for each channel that may add a block, within the peer's window. */
    public long openChannels(int windowBlocks) {
        return size() < windowBlocks ? ~pausedChannels : 0;
    }

    /**
     * Tells whether a message of several blocks may begin. While a block that the peer turned away holds up the window,
     * half of the window is kept for messages that have begun. Finishing those may free the memory that the block
     * needs.
     */
    public boolean mayBeginFragments(int windowBlocks) {
        return first() > lastTurnedAway || 2 * size() < windowBlocks;
    }

    /**
     * Retries each channel's oldest block that was turned away, if that is due, and returns when to call again. Every
     * channel gets a try, since one's block may be waiting for memory that another's would free.
     */
    public long retryParked(long nextRetryNs, long nowNs) {
        if (nowNs >= parkedRetryNs) {
            settleBeyondGaps();
            // Wait until the last round of retries has left. Resends go oldest first, so on a slow path new ones would
            // keep overtaking it.
            boolean roundOver = peekResend(false) == null && peekResend(true) == null;
            for (long rest = roundOver ? pausedChannels : 0; rest != 0; rest &= rest - 1) {
                unpark(Long.numberOfTrailingZeros(rest));
            }
            parkedRetryNs = pausedChannels == 0 ? Time.NEVER : nextRetryNs;
        }
        return parkedRetryNs;
    }

    /**
     * Settles acknowledged blocks ahead of the cumulative ACK, which a block that was turned away may hold back for
     * long. Only that block's channel waits for it at the peer, so the others can have their receipts and their memory
     * now.
     */
    private void settleBeyondGaps() {
        long channelsWithGaps = 0;
        for (long sequence = first(); sequence < next; sequence++) {
            Block block = ring.get(sequence);
            if (block != null && !block.acknowledged) {
                channelsWithGaps |= 1L << block.channel;
            } else if (block != null && (channelsWithGaps >>> block.channel & 1) == 0) {
                ring.clear(sequence);
                settle(block, Receipt.DELIVERED);
            }
        }
    }

    private void settle(Block block, Receipt fate) {
        listener.settle(block, block.dropped ? Receipt.EXPIRED : fate);
    }

    /** Has a channel's oldest parked block sent again or, if it has none, ends its pause. */
    private boolean unpark(int channel) {
        parked.removeBelow(first());
        for (int range = 0; range < parked.rangeCount(); range++) {
            for (long sequence = parked.first(range); sequence <= parked.last(range); sequence++) {
                Block block = unacknowledged(sequence);
                if (block != null && block.channel == channel) {
                    parked.remove(sequence);
                    resendsOf(block).add(sequence);
                    return true;
                }
            }
        }
        pausedChannels &= ~(1L << channel);
        return false;
    }

    /** Tells whether the peer has turned a block of this one's channel away. */
    public boolean isPaused(Block block) {
        return (pausedChannels >>> block.channel & 1) != 0;
    }

    public void add(Block block, long nowNs) {
        if (size() == 0) {
            progressNs = nowNs;
        }
        block.sequence = next;
        ring.put(next++, block);
    }

    /** Returns a block that is not known to have arrived, or null. */
    public @Nullable Block unacknowledged(long sequence) {
        Block block = ring.get(sequence);
        return block == null || block.acknowledged ? null : block;
    }

    /**
     * Takes a cumulative ACK. Only now is a block delivered, since an earlier gap could have held it back for good.
     *
     * @param sequence the lowest that has not arrived, at most {@link #next()}
     */
    public void acknowledgeBelow(long sequence, long nowNs) {
        assert sequence <= next;
        while (first() < sequence) {
            Block block = ring.removeFirst();
            if (block != null) {
                onArrived(block);
                settle(block, Receipt.DELIVERED);
            }
            progressNs = nowNs;
        }
    }

    /** Notes that a block arrived beyond a gap, so that it is not sent again. */
    public void acknowledge(long sequence) {
        Block block = ring.get(sequence);
        if (block != null) {
            onArrived(block);
        }
    }

    private void onArrived(Block block) {
        boolean news = !block.acknowledged;
        block.acknowledged = true;
        if (news && isPaused(block) && unpark(block.channel)) {
            unpark(block.channel);
        }
    }

    /** Takes a NAK's range. A block whose last copy could not have arrived yet is left alone. */
    public void onNak(long first, long last, RttEstimator rtt, long nowNs) {
        long recentNs = nowNs - rtt.responseNs();
        for (long sequence = Math.max(first, first()); sequence <= Math.min(last, next - 1); sequence++) {
            Block block = unacknowledged(sequence);
            if (block != null && (block.sendCount == 1 || block.lastSentNs <= recentNs)) {
                requestResend(block);
            }
        }
    }

    /** Takes the loss of one copy of a block, by its datagram. If a later copy is on its way, nothing is resent. */
    public void onCopyLost(long sequence, long counter) {
        Block block = unacknowledged(sequence);
        if (block != null && block.counter == counter) {
            requestResend(block);
        }
    }

    public void requestResend(Block block) {
        (isPaused(block) ? parked : resendsOf(block)).add(block.sequence);
    }
    /** Returns the lowest block to send again, game channels first, or null. */
    public @Nullable Block peekResend(boolean bulk) {
        LossList resends = bulk ? bulkResends : urgentResends;
        resends.removeBelow(first());
        while (!resends.isEmpty()) {
            Block block = unacknowledged(resends.first(0));
            if (block != null) {
                return block;
            }
            resends.remove(resends.first(0));
        }
        return null;
    }

    /** Notes that a block, or its drop request, is leaving. */
    public void onSent(Block block, long nowNs) {
        if (block.sendCount++ > 0) {
            resendsOf(block).remove(block.sequence);
        }
        block.lastSentNs = nowNs;
    }

    private LossList resendsOf(Block block) {
        return (bulkChannels >>> block.channel & 1) != 0 ? bulkResends : urgentResends;
    }

    public void discardAll() {
        while (size() > 0) {
            Block block = ring.removeFirst();
            if (block != null) {
                settle(block, Receipt.NOT_CONFIRMED);
            }
        }
    }
}
