package io.tickwire.internal.endpoint;

import io.tickwire.Handler;
import io.tickwire.internal.room.RoomQueues;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The endpoint's own room, as {@link Connection#room()} gives it. It equals the endpoint, but cannot be closed, so a
 * game that closes a player's room never stops its server.
 */
record FirstRoom(PublicEndpoint endpoint) implements RoomQueues.Owner {

    @Override
    public int poll(Handler handler, int limit, Duration timeout) {
        return endpoint.poll(handler, limit, timeout);
    }

    @Override
    public void wakeUp() {
        endpoint.wakeUp();
    }

    @Override
    public void flush() {
        endpoint.flush();
    }

    @Override
    public void close() {}

    @Override
    public RoomQueues roomQueues() {
        return endpoint.roomQueues();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return endpoint.equals(other);
    }

    @Override
    public int hashCode() {
        return endpoint.hashCode();
    }
}
