package io.tickwire.internal.events;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Handler;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockQueue;
import io.tickwire.internal.service.Callback;
import io.tickwire.internal.support.ChannelMasks;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.LinkedQueue;
import io.tickwire.internal.support.TokenBucket;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection's events on their way to a poller. Blocks cross as they are, so a message is copied once, from the
 * datagram. Each connection has its own queue because turns in one shared queue could not be fair. That also lets all
 * of them follow it to another room.
 */
public final class EventQueue {
    /** A limited peer may spend this much of a second's allowance at once. */
    private static final double BURST_SECONDS = 0.25;

    private static final AtomicReferenceFieldUpdater<EventQueue, Block> POSTED =
            AtomicReferenceFieldUpdater.newUpdater(EventQueue.class, Block.class, "posted");

    @SuppressWarnings("unchecked") // A class literal has no type arguments.
    private static final AtomicReferenceFieldUpdater<EventQueue, Consumer<Handler>> NOTICE =
            AtomicReferenceFieldUpdater.newUpdater(
                    EventQueue.class, (Class<Consumer<Handler>>) (Class<?>) Consumer.class, "notice");

    private static final ChannelMasks<EventQueue> WRITABLE =
            new ChannelMasks<>(AtomicLongFieldUpdater.newUpdater(EventQueue.class, "postedWritable"));
    private static final ChannelMasks<EventQueue> RESUMES =
            new ChannelMasks<>(AtomicLongFieldUpdater.newUpdater(EventQueue.class, "postedResumes"));
    private static final @Nullable BlockQueue[] NONE_DEFERRED = {};
    private static final @Nullable TokenBucket[] NO_ALLOWANCES = {};

    private final Recipient recipient;
    private final Recipient.Failable connection;
    private final Counters counters;
    public final LinkedQueue<Callback> callbacks = new LinkedQueue<>();
    private final int messagesPerSecond;
    private final boolean application;

    /** The newest posted block, linked back to the oldest. */
    private volatile @Nullable Block posted;

    private volatile long postedWritable;
    private volatile long postedResumes;
    private volatile @Nullable Consumer<Handler> notice;

    private volatile boolean opened;
    private volatile @Nullable CloseReason closeReason;
    /** Whether the handler has returned from the close event. */
    public volatile boolean closeHandled;

    /** Changes in {@link Turn#tryEnd}. */
    public boolean closeTold;

    // These belong to the poller whose turn it is.
    private final BlockQueue pending = new BlockQueue();
    /** Apart, so that none waits behind messages that a rate limit holds back. */
    private final BlockQueue receipts = new BlockQueue();

    private final TokenBucket allowance = new TokenBucket();
    private @Nullable BlockQueue[] deferred = NONE_DEFERRED;
    private long pausedChannels;
    private long writableChannels;

    /** The channels with a limit of their own whose messages wait in {@link #deferred}, so that others can pass. */
    private long limitedChannels;

    private @Nullable TokenBucket[] channelAllowances = NO_ALLOWANCES;
    private boolean openTold;

    /** Makes the queue of the {@code application}, or else of the system channels. A rate of 0 is no limit. */
    public EventQueue(Recipient recipient, boolean application, int messagesPerSecond, Counters counters) {
        this.recipient = recipient;
        this.application = application;
        this.messagesPerSecond = messagesPerSecond;
        this.counters = counters;
        connection = recipient.connection;
    }

    public Connection connection() {
        return connection;
    }

    public void post(Block last, Block first) {
        Block newest;
        do {
            newest = posted;
            first.next = newest;
        } while (!POSTED.compareAndSet(this, newest, last));
    }

    public void postWritable(int channel) {
        WRITABLE.set(this, channel);
    }

    public void postResume(int channel) {
        RESUMES.set(this, channel);
    }

    public void postNotice(Consumer<Handler> call) {
        NOTICE.getAndAccumulate(this, call, (earlier, later) -> earlier == null ? later : earlier.andThen(later));
    }

    public void open() {
        opened = true;
    }

    public void close(CloseReason reason) {
        closeReason = reason;
    }

    public @Nullable CloseReason closeReason() {
        return closeReason;
    }

    public boolean hasEvents(Turn turn) {
        return !callbacks.isEmpty() || (!closeTold && (owesGreeting(turn) || hasTraffic() || closeReason != null));
    }

    private boolean hasTraffic() {
        return !pending.isEmpty()
                || !receipts.isEmpty()
                || posted != null
                || (notice != null && openTold)
                || (writableChannels | postedWritable | postedResumes | (limitedChannels & ~pausedChannels)) != 0;
    }

    private boolean owesGreeting(Turn turn) {
        return opened && (!openTold || turn.owesEnter);
    }

    /** Passes on up to {@code limit} events and returns their number. A move ends the turn after the event in hand. */
    public int deliver(Turn turn, Delivery delivery, int limit) {
        int count = deliverCallbacks(turn, delivery, limit);
        if (!closeTold) {
            count += deliverTraffic(turn, delivery, limit - count);
        }
        return count;
    }

    /** Tells a room that the connection has left, if it saw it come, and returns the number of events. */
    public int tellLeave(Turn turn, Delivery delivery) {
        if (!turn.present) {
            return 0;
        }
        turn.present = false;
        delivery.leave(connection);
        return 1;
    }

    private int deliverCallbacks(Turn turn, Delivery delivery, int limit) {
        int count = 0;
        for (; !callbacks.isEmpty() && count < limit && !turn.isOver(); count++) {
            if (closeTold || !greet(turn, delivery)) {
                delivery.run(null, requireNonNull(callbacks.poll()));
            }
        }
        return count;
    }

    private int deliverTraffic(Turn turn, Delivery delivery, int limit) {
        // Read in the reverse of the order written, so that nothing is missed before a close or seen before the open.
        CloseReason ending = closeReason;
        ending = ending != null && (!application || recipient.sends.settleClaims()) ? ending : null;
        collect(ending != null);
        int count = 0;
        while (count < limit && !turn.isOver() && greet(turn, delivery)) {
            count++;
        }
        if (notice != null && openTold && count < limit && !turn.isOver()) {
            delivery.tell(connection, NOTICE.getAndSet(this, null));
            count++;
        }
        for (; writableChannels != 0 && count < limit && !turn.isOver(); writableChannels &= writableChannels - 1) {
            delivery.writable(recipient, Long.numberOfTrailingZeros(writableChannels));
            count++;
        }
        count += deliverReceipts(turn, delivery, limit - count);
        for (long rest = limitedChannels; rest != 0; rest &= rest - 1) {
            BlockQueue waiting = deferred(Long.numberOfTrailingZeros(rest));
            count += deliverMessages(waiting, turn, delivery, limit - count, true);
            limitedChannels &= waiting.isEmpty() ? ~Long.lowestOneBit(rest) : -1;
        }
        count += deliverMessages(pending, turn, delivery, limit - count, ending == null);
        if (ending != null && count < limit && pending.isEmpty() && receipts.isEmpty() && turn.tryEnd()) {
            turn.present = false;

            delivery.close(recipient, withFailure(ending));
            closeHandled = true;
            count++;
        }
        return count;
    }

    /** A handler can fail on messages that were still waiting when the connection ended for another reason. */
    private CloseReason withFailure(CloseReason ending) {
        CloseReason failure = connection.failure();
        return failure == null
                ? ending
                : new CloseReason(failure.cause(), failure.text(), ending.unconfirmedData(), failure.code());
    }

    /** Passes on the open event or else the arrival, if one is owed, and tells whether it was. */
    private boolean greet(Turn turn, Delivery delivery) {
        if (!owesGreeting(turn)) {
            return false;
        }
        turn.present = true;
        turn.onGreeting();
        if (openTold) {
            turn.owesEnter = false;
            delivery.enter(connection);
        } else {
            openTold = true;
            delivery.open(connection);
        }
        return true;
    }

    private void collect(boolean ending) {
        writableChannels |= WRITABLE.take(this);
        long resumed = (RESUMES.take(this) | (ending ? -1 : 0)) & pausedChannels;
        pausedChannels &= ~resumed;
        if (resumed != 0 && pausedChannels == 0) {
            recipient.answers.setPaused(false);
        }
        resumed = ending ? resumed | limitedChannels : resumed & ~limitedChannels;
        limitedChannels = ending ? 0 : limitedChannels;
        for (; resumed != 0; resumed &= resumed - 1) {
            pending.takeOverFront(deferred(Long.numberOfTrailingZeros(resumed)));
        }
        Block oldest = null;
        Block block = posted == null ? null : POSTED.getAndSet(this, null);
        while (block != null) {
            Block older = block.next;
            block.next = oldest;
            oldest = block;
            block = older;
        }
        while (oldest != null) {
            Block newer = oldest.next;
            if (oldest.receipt != null) {
                receipts.add(oldest);
            } else if (ending || recipient.channels.get(oldest.channel).inboundLimit() == 0) {
                pending.add(oldest);
            } else {
                limitedChannels |= 1L << oldest.channel;
                deferred(oldest.channel).add(oldest);
            }
            oldest = newer;
        }
    }

    private int deliverReceipts(Turn turn, Delivery delivery, int limit) {
        int count = 0;
        for (Block block = receipts.first();
                block != null && count < limit && !turn.isOver();
                block = receipts.first()) {
            delivery.receipt(recipient, block.channel, block.tag(block.readPosition++), requireNonNull(block.receipt));
            count++;
            if (block.readPosition == block.tagCount) {
                receipts.remove().release();
            }
        }
        return count;
    }

    /** Once the connection has ended nothing is held back, or its close event and its memory could wait for hours. */
    private int deliverMessages(BlockQueue from, Turn turn, Delivery delivery, int limit, boolean live) {
        int count = 0;
        for (Block block = from.first(); block != null && count < limit && !turn.isOver(); block = from.first()) {
            if (connection.failure() != null) {
                counters.increment(Count.DROPPED_MESSAGES);
                skipMessage(from, block);
            } else if ((pausedChannels >>> block.channel & 1) != 0) {
                if (from != pending) {
                    break;
                }
                deferred(block.channel).add(from.remove());
            } else if (live
                    && (messagesPerSecond > 0 || from != pending)
                    && !takeAllowance(block.channel, delivery.nowNs())) {
                // A flood would otherwise keep a closing connection for as long as it takes to read.
                if (connection.isShutToSystem()) {
                    recipient.answers.forgo();
                }
                break;
            } else {
                count++;
                if (delivery.message(recipient, block, live)) {
                    skipMessage(from, block);
                } else {
                    pausedChannels |= 1L << block.channel;
                    recipient.answers.setPaused(application && recipient.sends.refusedChannels() == 0);
                }
            }
        }
        return count;
    }

    /** Takes a message from the connection's allowance and the channel's, if both have one left. */
    private boolean takeAllowance(int channel, long nowNs) {
        int channelRate = recipient.channels.get(channel).inboundLimit();
        if (!allows(allowance, messagesPerSecond, nowNs)) {
            return false;
        }
        if (channelRate > 0) {
            TokenBucket own = allowanceOf(channel);
            if (!allows(own, channelRate, nowNs)) {
                return false;
            }
            own.take(1);
        }
        allowance.take(1);
        return true;
    }

    private static boolean allows(TokenBucket bucket, int perSecond, long nowNs) {
        bucket.refill(nowNs, perSecond, Math.max(1, perSecond * BURST_SECONDS));
        return perSecond == 0 || bucket.tokens() >= 1;
    }

    private TokenBucket allowanceOf(int channel) {
        if (channel >= channelAllowances.length) {
            channelAllowances = Arrays.copyOf(channelAllowances, channel + 1);
        }
        TokenBucket bucket = channelAllowances[channel];
        if (bucket == null) {
            bucket = new TokenBucket();
            channelAllowances[channel] = bucket;
        }
        return bucket;
    }

    private void skipMessage(BlockQueue from, Block first) {
        if (first.isPacked()) {
            int length = PackedMessages.length(first.bytes, first.readPosition);
            first.readPosition += PackedMessages.prefixBytes(length) + length;
            if (first.readPosition < first.length) {
                return;
            }
        }
        int channel = first.channel;
        boolean last;
        do {
            Block block = from.remove();
            last = block.isLast();
            block.release();
            recipient.onBlockRead.accept(channel);
        } while (!last);
        recipient.answers.onRead(channel);
    }

    private BlockQueue deferred(int channel) {
        if (channel >= deferred.length) {
            deferred = Arrays.copyOf(deferred, channel + 1);
        }
        BlockQueue queue = deferred[channel];
        if (queue == null) {
            queue = new BlockQueue();
            deferred[channel] = queue;
        }
        return queue;
    }
}
