package io.tickwire.internal.handle;

import io.tickwire.Endpoint;
import io.tickwire.Limits;
import io.tickwire.Room;
import io.tickwire.internal.events.Delivery;
import io.tickwire.internal.events.EventDispatcher;
import io.tickwire.internal.events.HandlerErrors;
import io.tickwire.internal.events.HeldWakeups;
import io.tickwire.internal.events.WholeMessage;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.room.RoomQueues;
import io.tickwire.internal.send.SendContext;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Faults;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.thread.CommandQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The queues between an endpoint's agent and other threads, and what all of its connections share to use them. */
public final class EndpointQueues {

    public final MemoryBudget budget;
    public final DirectMemory memory = new DirectMemory();
    public final HeldWakeups wakeups = new HeldWakeups();

    final EngineClock clock;
    final Endpoint endpoint;

    private final int maxInboundMessageBytes;
    final int inboundMessagesPerSecond;
    public final Counters counters;
    public final Faults faults;
    public final SendContext sending;

    private final AtomicLong lastId = new AtomicLong();
    private final AtomicInteger connectionCount = new AtomicInteger();
    public final CommandQueue commands;

    public final RoomQueues firstRoom;
    private volatile @Nullable RoomQueues system;
    private volatile boolean workerRunning;

    public EndpointQueues(
            Endpoint endpoint,
            Room ownRoom,
            Settings settings,
            Counters counters,
            BlockPool pool,
            EngineClock clock,
            CommandQueue commands,
            boolean manualFlush,
            Runnable wakePoller,
            Faults faults,
            HandlerErrors errors) {
        this.endpoint = endpoint;

        budget = new MemoryBudget(pool);
        this.clock = clock;
        this.commands = commands;
        this.faults = faults;
        this.counters = counters;

        maxInboundMessageBytes = settings.get(Limits.MAX_INBOUND_MESSAGE_BYTES);
        inboundMessagesPerSecond = settings.get(Limits.INBOUND_MESSAGES_PER_SECOND);
        sending = new SendContext(settings, manualFlush, budget, commands::wake, clock, counters, faults);
        firstRoom = new RoomQueues(ownRoom, newDispatcher(new WholeMessage(memory), wakePoller, errors), null);
    }

    /** Makes the dispatcher of a room, or of the transfers' worker. */
    public EventDispatcher newDispatcher(WholeMessage whole, Runnable wakePoller, Delivery.ErrorPolicy errors) {
        return new EventDispatcher(
                new Delivery(clock, counters, maxInboundMessageBytes, whole, errors), wakePoller, wakeups);
    }

    @Nullable
    RoomQueues system() {
        return system;
    }

    /** Gives the events of the system channels a dispatcher of their own. */
    public EventDispatcher openSystemEvents(Runnable wakeWorker) {

        EventDispatcher dispatcher = newDispatcher(
                new WholeMessage(memory), wakeWorker, (handler, connection, thrown) -> faults.onWorkerError(thrown));
        system = new RoomQueues(firstRoom.room, dispatcher, null);
        return dispatcher;
    }

    /** Notes whether the worker behind the system channels may still post callbacks. */
    public void setWorkerRunning(boolean running) {
        workerRunning = running;
    }

    public boolean isWorkerRunning() {
        return workerRunning;
    }

    public void wakeWorker() {
        RoomQueues worker = system;
        if (worker != null) {
            worker.dispatcher.wake();
        }
    }

    /** Returns the number of connections whose close event has not been polled. */
    public int connectionCount() {
        return connectionCount.get();
    }

    long addConnection() {
        connectionCount.incrementAndGet();
        return lastId.incrementAndGet();
    }

    void removeConnection() {
        connectionCount.decrementAndGet();
    }
}
