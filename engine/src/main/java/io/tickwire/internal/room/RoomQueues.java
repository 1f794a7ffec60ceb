package io.tickwire.internal.room;

import io.tickwire.Room;
import io.tickwire.internal.events.EventDispatcher;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A room's side of the queues: its line of events, and its count of flushes. The transfers' worker has one too. */
public final class RoomQueues {
    /** What every room implements. */
    public interface Owner extends Room {
        RoomQueues roomQueues();
    }

    /** A connection that a closing room must hand back. */
    interface Member {
        void evict();
    }

    /** The room that the application sees. For the worker that is the endpoint's. */
    public final Room room;

    public final EventDispatcher dispatcher;
    public final AtomicInteger flushes = new AtomicInteger();
    /** The endpoint's first room, which is also the lock for {@link #members}. */
    public final RoomQueues first;

    /** The order is kept, so that the simulator replays. */
    final Set<Member> members = new LinkedHashSet<>();

    private volatile boolean closed;

    public RoomQueues(Room room, EventDispatcher dispatcher, @Nullable RoomQueues first) {
        this.room = room;
        this.dispatcher = dispatcher;
        this.first = first == null ? this : first;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Closes a room other than the first. */
    public void close() {
        synchronized (first) {
            List.copyOf(members).forEach(Member::evict);
            closed = true;
            dispatcher.endAnswers();
        }
    }
}
