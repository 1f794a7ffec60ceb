package io.tickwire.internal.crossing;

import io.tickwire.Room;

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
    private final SendRing ring;
    private final EventDispatcher dispatcher;
    private volatile boolean closed;

    Lane(
            EndpointQueues queues,
            Room room,
            SendRing ring,
            WholeMessage wholeMessage,
            Runnable wakePoller,
            Delivery.ErrorPolicy errors) {
        this.queues = queues;
        this.room = room;
        this.ring = ring;
        this.wholeMessage = wholeMessage;
        dispatcher = new EventDispatcher(new Delivery(queues.clock, wholeMessage, errors), wakePoller, queues.wakeups);
    }

    SendRing ring() {
        return ring;
    }

    public EventDispatcher dispatcher() {
        return dispatcher;
    }

    public void flush() {
        if (!closed) { // The ring may be another room's by now.
            ring.flush();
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
