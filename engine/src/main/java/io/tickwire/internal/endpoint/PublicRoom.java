package io.tickwire.internal.endpoint;

import io.tickwire.Handler;
import io.tickwire.internal.room.RoomQueues;
import java.time.Duration;

/** A room other than the endpoint, as the application sees it. */
final class PublicRoom implements RoomQueues.Owner {
    private final Pollers pollers;
    private final Poller poller;

    PublicRoom(Pollers pollers) {
        this.pollers = pollers;
        poller = pollers.open(this);
    }

    @Override
    public int poll(Handler handler, int limit, Duration timeout) {
        return poller.poll(handler, limit, timeout);
    }

    @Override
    public void wakeUp() {
        poller.wakeUp();
    }

    @Override
    public void flush() {
        poller.flush();
    }

    @Override
    public void close() {
        pollers.close(poller);
    }

    @Override
    public RoomQueues roomQueues() {
        return poller.room;
    }
}
