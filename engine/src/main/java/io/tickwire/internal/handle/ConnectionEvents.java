package io.tickwire.internal.handle;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Handler;
import io.tickwire.internal.events.Answers;
import io.tickwire.internal.events.EventQueue;
import io.tickwire.internal.events.Recipient;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.room.RoomMembership;
import io.tickwire.internal.room.RoomQueues;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.FlushHold;
import io.tickwire.internal.send.SendAdmission;
import io.tickwire.internal.service.Callback;
import io.tickwire.internal.stats.LiveStats;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Routes a connection's events to the application's queue or the system's, and counts what has been read. */
public final class ConnectionEvents implements MessageSink {
    private static final AtomicReferenceFieldUpdater<ConnectionEvents, RoomMembership> SYSTEM =
            AtomicReferenceFieldUpdater.newUpdater(ConnectionEvents.class, RoomMembership.class, "system");

    public final Answers answers;

    public final Recipient recipient;
    final RoomMembership application;

    private final FlushHold hold;
    private final LiveStats stats;
    private final Runnable onRead;
    private final ChannelTable channels;
    private final EndpointQueues queues;

    /** For each channel, the blocks read and the count at which the agent wants to hear of it. */
    private final AtomicLongArray readBlocks;

    /** Made at the first use of a system channel. Its worker is from then on owed the close event. */
    private volatile @Nullable RoomMembership system;

    /** {@code onRead} runs when the count that {@link #notifyAtRead} named is reached. */
    ConnectionEvents(
            Recipient.Failable connection,
            ChannelTable channels,
            SendAdmission sends,
            LiveStats stats,
            EndpointQueues queues,
            Runnable onRead) {
        this.channels = channels;
        this.queues = queues;
        this.onRead = onRead;
        this.stats = stats;
        hold = sends.hold;
        answers = new Answers(channels);
        recipient = new Recipient(connection, channels, sends, answers, this::onBlockRead);
        EventQueue queue = new EventQueue(recipient, true, queues.inboundMessagesPerSecond, queues.counters);
        application = new RoomMembership(queue, hold, queues.firstRoom, queues::removeConnection);
        readBlocks = new AtomicLongArray(2 * channels.size());
    }

    @Override
    public boolean isServed(int channel) {
        return !channels.isSystem(channel) || queues.system() != null;
    }

    @Override
    public long readBlocks(int channel) {
        return readBlocks.get(2 * channel);
    }

    @Override
    public void notifyAtRead(int channel, long count) {
        readBlocks.set(2 * channel + 1, count);
    }

    @Override
    public void post(Block last, Block first) {
        if (first.receipt == null) {
            answers.onPosted(first.channel);
            stats.countReceived(last, first);
        }
        RoomMembership member = reader(first.channel);
        member.queue.post(last, first);
        member.announce();
    }

    /** Posts a callback about this connection, which the application must have seen open first. */
    public void post(Callback callback) {
        application.post(callback);
    }

    void close(CloseReason reason) {
        queues.counters.closes(reason.cause()).incrementAndGet();

        application.queue.close(reason);
        application.announce();
        closeSystemQueue();
    }

    /** Has the handler called between the open and the close event, or never. Any thread may call. */
    public void tell(Consumer<Handler> call) {
        application.queue.postNotice(call);
        application.announce();
    }

    /** Both the close and the first use call this, so whichever comes second sees the other. */
    private void closeSystemQueue() {
        RoomMembership member = system;
        CloseReason reason = application.queue.closeReason();
        if (member != null && reason != null) {
            member.queue.close(reason);
            member.announce();
        }
    }

    /** Tells whether the last event has been posted, after which no message can be deferred. */
    public boolean isClosed() {
        return application.queue.closeReason() != null;
    }

    /** Tells whether the application's handler has returned from the last event. */
    public boolean isCloseTold() {
        return application.queue.closeHandled;
    }

    void open() {

        application.queue.open();
        application.announce();
    }

    public void postWritable(int channel) {
        RoomMembership member = reader(channel);
        member.queue.postWritable(channel);
        member.announce();
    }

    public void resume(int channel) {
        RoomMembership member = reader(channel);
        member.queue.postResume(channel);
        member.announce();
    }

    /** Returns who reads a channel. If that is the worker, it is from now on owed this connection's close event. */
    RoomMembership reader(int channel) {
        if (!channels.isSystem(channel)) {
            return application;
        }
        if (system == null) {
            RoomQueues worker = requireNonNull(queues.system(), "the system channels are not served");
            EventQueue queue = new EventQueue(recipient, false, 0, queues.counters);
            SYSTEM.compareAndSet(this, null, new RoomMembership(queue, hold, worker, () -> {}));
            closeSystemQueue();
        }
        return requireNonNull(system);
    }

    /** Called by the one thread that polls the channel. */
    private void onBlockRead(int channel) {
        if (readBlocks.incrementAndGet(2 * channel) == readBlocks.get(2 * channel + 1)) {
            onRead.run();
        }
    }
}
