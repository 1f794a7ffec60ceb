package io.tickwire.internal.crossing;

import io.tickwire.Room;
import java.util.concurrent.atomic.AtomicInteger;

/** The two queues of one user of the agent: a room, or the worker behind the system channels. */
public final class Lane {
    /** What every room implements. */
    public interface Owner extends Room {
        Lane lane();
    }

    final EndpointQueues queues;
    /** The room that the application sees. The system's lane is the endpoint's too. */
    final Room room;

    final WholeMessage wholeMessage;
    final AtomicInteger flushes = new AtomicInteger();
    private final EventDispatcher dispatcher;
    private volatile boolean closed;

    Lane(
            EndpointQueues queues,
            Room room,
            WholeMessage wholeMessage,
            Runnable wakePoller,
            Delivery.ErrorPolicy errors) {
        this.queues = queues;
        this.room = room;

        this.wholeMessage = wholeMessage;
        dispatcher = new EventDispatcher(new Delivery(queues.clock, wholeMessage, errors), wakePoller, queues.wakeups);
    }

    public EventDispatcher dispatcher() {
        return dispatcher;
    }

    public void flush() {
        if (queues.manualFlush) {
            flushes.incrementAndGet();
            queues.gameLine.signal();
        }
    }

    public boolean isClosed() {
        return closed;
    }

    void close() {
        closed = true;
        dispatcher.endAnswers();
    }
}
