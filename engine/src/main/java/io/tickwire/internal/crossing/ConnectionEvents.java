package io.tickwire.internal.crossing;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Handler;
import io.tickwire.internal.jfr.JfrEvents;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.service.Callback;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Routes a connection's events to the application's queue or the system's, and counts what has been read. */
public final class ConnectionEvents implements MessageSink {
    private static final AtomicReferenceFieldUpdater<ConnectionEvents, EventQueue> SYSTEM =
            AtomicReferenceFieldUpdater.newUpdater(ConnectionEvents.class, EventQueue.class, "system");

    public final Answers answers;

    private final ConnectionHandle handle;
    private final ChannelTable channels;
    private final EndpointQueues queues;
    private final EventQueue application;
    /** For each channel, the blocks read and the count at which the agent wants to hear of it. */
    private final AtomicLongArray readBlocks;

    /** Made at the first use of a system channel. Its worker is from then on owed the close event. */
    private volatile @Nullable EventQueue system;

    private volatile @Nullable Handler diversion;
    private @Nullable CloseReason readReason;

    ConnectionEvents(ConnectionHandle handle, ChannelTable channels, EndpointQueues queues) {
        this.handle = handle;
        this.channels = channels;
        this.queues = queues;
        answers = new Answers(channels);
        application = new EventQueue(handle, queues.firstRoom(), true);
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
        }
        EventQueue queue = queue(first.channel);
        queue.post(last, first);
        queue.announce();
    }

    /** Posts a callback about this connection, which the application must have seen open first. */
    public void post(Callback callback) {
        queues.roster.post(application, callback);
    }

    /** Has the handler called between the open and the close event, or never. Any thread may call. */
    public void tell(Consumer<Handler> call) {
        application.postNotice(call);
        application.announce();
    }

    boolean moveTo(Lane room) {
        return queues.roster.move(application, room);
    }

    Lane room() {
        return application.stay().lane;
    }

    /** Posts the last event. Nothing is posted after it. */
    public void close(CloseReason reason) {
        queues.counters.closes(reason.cause()).incrementAndGet();
        JfrEvents.onClosed(handle, reason);
        application.close(reason);
        application.announce();
        closeSystemQueue();
    }

    /** Both the close and the first use call this, so whichever comes second sees the other. */
    private void closeSystemQueue() {
        EventQueue queue = system;
        CloseReason reason = application.closeReason();
        if (queue != null && reason != null) {
            queue.close(reason);
            queue.announce();
        }
    }

    /** Tells whether the last event has been posted, after which no message can be deferred. */
    public boolean isClosed() {
        return application.closeReason() != null;
    }

    /** Tells whether the application's handler has returned from the last event. */
    public boolean isCloseTold() {
        return application.closeHandled;
    }

    /** Gives messages and writable events to {@code reader} instead of the application, and the close event to both. */
    public synchronized void divertTo(Handler reader) {
        if (diversion != null) {
            throw new IllegalStateException(handle + " has a reader already");
        }
        diversion = reader;
        CloseReason reason = readReason;
        if (reason != null) {
            reader.onClose(handle, reason);
        }
    }

    Handler reader(Handler otherwise) {
        Handler reader = diversion;
        return reader == null ? otherwise : reader;
    }

    synchronized void onCloseRead(CloseReason reason) {
        readReason = reason;
        Handler reader = diversion;
        if (reader != null) {
            reader.onClose(handle, reason);
        }
    }

    void open() {
        JfrEvents.onOpened(handle);

        application.open();
        application.announce();
    }

    void postWritable(int channel) {
        EventQueue queue = queue(channel);
        queue.postWritable(channel);
        queue.announce();
    }

    void resume(int channel) {
        EventQueue queue = queue(channel);
        queue.postResume(channel);
        queue.announce();
    }

    /** Returns the system lane, whose worker is from now on owed this connection's close event. */
    Lane useSystemLane() {
        return systemQueue().stay().lane;
    }

    private EventQueue systemQueue() {
        if (system == null) {
            Lane lane = requireNonNull(queues.system(), "the system channels are not served");
            SYSTEM.compareAndSet(this, null, new EventQueue(handle, lane, false));
            closeSystemQueue();
        }
        return requireNonNull(system);
    }

    /** Called by the one thread that polls the channel. */
    void onBlockRead(int channel) {
        if (readBlocks.incrementAndGet(2 * channel) == readBlocks.get(2 * channel + 1)) {
            handle.requestAttention();
        }
    }

    private EventQueue queue(int channel) {
        return channels.isSystem(channel) ? systemQueue() : application;
    }
}
