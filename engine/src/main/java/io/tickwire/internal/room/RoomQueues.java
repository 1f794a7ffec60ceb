package io.tickwire.internal.room;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Room;
import io.tickwire.SendResult;
import io.tickwire.internal.events.EventDispatcher;
import io.tickwire.internal.service.SystemConnection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A room's side of the queues: its line of events, and its count of flushes. The transfers' worker has one too. */
public final class RoomQueues {
    /** What every room implements. */
    public interface Owner extends Room {
        RoomQueues roomQueues();

        @Override
        default List<Connection> connections() {
            return roomQueues().connections();
        }

        @Override
        default int sendToAll(
                Channel channel,
                byte[] bytes,
                int offset,
                int length,
                long tag,
                BiConsumer<Connection, SendResult> refused) {
            List<Connection> all = connections();
            int queued = 0;
            for (int i = 0; i < all.size(); i++) {
                SystemConnection connection = (SystemConnection) all.get(i);
                if (connection.hasSystemChannels()
                        || connection.protocol().channels().contains(channel)) {
                    SendResult result = connection.send(channel, bytes, offset, length, tag);
                    if (result == SendResult.QUEUED) {
                        queued++;
                    } else {
                        refused.accept(connection, result);
                    }
                }
            }
            return queued;
        }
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

    /** Those that the handler has seen come, and that are still here. The same lock guards it. */
    private final Set<Connection> greeted = new LinkedHashSet<>();

    /** A copy of {@link #greeted}, or null since that changed. */
    private volatile @Nullable List<Connection> listed;

    private volatile boolean closed;

    public RoomQueues(Room room, EventDispatcher dispatcher, @Nullable RoomQueues first) {
        this.room = room;
        this.dispatcher = dispatcher;
        this.first = first == null ? this : first;
    }

    /** Call it with the lock. */
    void setListed(Connection connection, boolean present) {
        if (present ? greeted.add(connection) : greeted.remove(connection)) {
            listed = null;
        }
    }

    private List<Connection> connections() {
        List<Connection> known = listed;
        if (known == null) {
            synchronized (first) {
                known = List.copyOf(greeted);
                listed = known;
            }
        }
        return known;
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
