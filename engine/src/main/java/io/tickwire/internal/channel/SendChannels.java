package io.tickwire.internal.channel;

import io.tickwire.Channel;
import io.tickwire.Receipt;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.send.ChannelGate;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.support.Time;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A connection's outgoing channels, served by start-time fair queueing with four times the weight per priority. */
public final class SendChannels {
    /** However low its priority, a waiting channel is overdue after this long, and then goes out of turn. */
    public static final long MAX_WAIT_NS = 500 * Time.MILLISECOND_NS;

    private static final int TURNS_PER_OVERDUE = 8;

    /** Each is made when it is first needed, since most connections use few of them. */
    private final @Nullable SendChannel[] channels;

    private final IntFunction<SendChannel> factory;
    /** A bit for each channel whose need of credit has changed. */
    private long creditNews;

    private Framing framing;
    /** Overdue channels get only a share of the turns, or many of them would together take the whole link. */
    private int turnsSinceOverdue = TURNS_PER_OVERDUE;

    private long overdueTurnNs;

    /** A bit for each channel that may have blocks. */
    private long waiting;

    private long virtualTime;

    public SendChannels(
            ChannelTable table, ChannelGate[] gates, Receipts receipts, Framing framing, long first, long creditLimit) {
        channels = new SendChannel[table.size()];
        factory = i -> new SendChannel(table.get(i), gates[i], receipts, first, creditLimit);
        this.framing = framing;
    }

    /** Sets the sizes for messages from now on. */
    public void resize(Framing sizes) {
        framing = sizes;
    }

    private SendChannel at(int index) {
        SendChannel channel = channels[index];
        if (channel == null) {
            channel = factory.apply(index);
            channels[index] = channel;
        }
        return channel;
    }

    /** Queues a block of whole messages, or the fragments of one. */
    public void add(Block first, long nowNs) {
        SendChannel channel = at(first.channel);
        if ((waiting >>> first.channel & 1) == 0) {
            waiting |= 1L << first.channel;
            channel.servedNs = nowNs;
        }
        channel.add(first, framing.blockBytes(), nowNs);
    }

    /** Returns the block whose turn it is if the send window sets no limit, or null. */
    public @Nullable Block peek(long nowNs, boolean bulkAllowed) {
        return peek(nowNs, bulkAllowed, false, -1L, true);
    }

    /**
     * Returns the block whose turn it is, or null.
     *
     * @param reliableChannels a bit for each reliable channel that the send window has room for
     */
    public @Nullable Block peek(
            long nowNs,
            boolean bulkAllowed,
            boolean overdueBulkAllowed,
            long reliableChannels,
            boolean mayBeginFragments) {
        Block best = null;
        long bestRank = Long.MAX_VALUE;
        for (long rest = waiting; rest != 0; rest &= rest - 1) {
            int index = Long.numberOfTrailingZeros(rest);
            SendChannel candidate = at(index);
            Block block = candidate.peek(nowNs);
            if (candidate.isEmpty()) {
                waiting &= ~(1L << index);
            }
            creditNews |= candidate.takeNeedOfCredit() ? 1L << index : 0;
            Channel channel = candidate.channel;
            boolean overdue = isOverdue(candidate, nowNs);
            if (block == null
                    || (channel.priority() == 0 && !bulkAllowed && !(overdue && overdueBulkAllowed))
                    || (channel.mode().isReliable()
                            && ((reliableChannels >>> index & 1) == 0
                                    || (!mayBeginFragments && block.isFirst() && !block.isLast())))) {
                continue;
            }
            long rank = overdue
                    ? candidate.servedNs - nowNs
                    : (1 + leadOf(candidate)) * (Channel.MAX_PRIORITY + 1) - channel.priority();
            if (rank < bestRank) {
                best = block;
                bestRank = rank;
            }
        }
        return best;
    }

    /** Returns one channel's next block whoever's turn it is, for a wire that cannot interleave messages. */
    public @Nullable Block peek(int index, long nowNs) {
        return at(index).peek(nowNs);
    }

    private boolean isOverdue(SendChannel channel, long nowNs) {
        return nowNs - channel.servedNs > MAX_WAIT_NS
                && (turnsSinceOverdue >= TURNS_PER_OVERDUE || nowNs - overdueTurnNs > MAX_WAIT_NS);
    }

    private long leadOf(SendChannel channel) {
        return Math.max(0, channel.virtualTime - virtualTime);
    }

    /** Takes the block that {@link #peek} returned. Returns it, or a copy that takes its place. */
    public Block take(Block block, long nowNs) {
        SendChannel channel = at(block.channel);
        long start = virtualTime + leadOf(channel);
        if (isOverdue(channel, nowNs)) {
            turnsSinceOverdue = 0;
            overdueTurnNs = nowNs;
        } else {
            turnsSinceOverdue = Math.min(turnsSinceOverdue + 1, TURNS_PER_OVERDUE);
            virtualTime = start;
        }
        int weightShift = 2 * (Channel.MAX_PRIORITY - channel.channel.priority());
        channel.virtualTime = virtualTime + ((long) (block.length + 1) << weightShift);
        return channel.take(nowNs);
    }

    public boolean isEmpty() {
        return waiting == 0;
    }

    /** Returns when the next queued message expires. */
    public long expiryNs(long nowNs) {
        long expiryNs = Time.NEVER;
        for (long rest = waiting; rest != 0; rest &= rest - 1) {
            expiryNs = Math.min(expiryNs, at(Long.numberOfTrailingZeros(rest)).expiryNs(nowNs));
        }
        return expiryNs;
    }

    /** Discards expired messages that wait behind one that has longer to live. */
    public void sweep(long nowNs) {
        for (long rest = waiting; rest != 0; rest &= rest - 1) {
            at(Long.numberOfTrailingZeros(rest)).discardDueBy(nowNs, Receipt.EXPIRED);
        }
    }

    /** Has idle channels give their credit back, and blocked ones ask again. */
    public void reviewCredit(long nowNs) {
        for (int index = 0; index < channels.length; index++) {
            SendChannel channel = channels[index];
            creditNews |= channel != null && channel.reviewCredit(nowNs) ? 1L << index : 0;
        }
    }

    /** Returns a bit for each channel whose need of credit has changed since the last call. */
    public long takeCreditNews() {
        long news = creditNews;
        creditNews = 0;
        return news;
    }

    public long neededLimit(int index) {
        return at(index).neededLimit();
    }

    public int unsentBlocks(int index) {
        return at(index).unsentBlocks();
    }

    public long creditLimit(int index) {
        return at(index).creditLimit();
    }

    public void onCredit(int index, long limit) {
        at(index).onCredit(limit);
    }

    public void discardAll() {

        for (; waiting != 0; waiting &= waiting - 1) {
            at(Long.numberOfTrailingZeros(waiting)).discardAll();
        }
    }
}
