package io.tickwire.internal.endpoint;

import static java.util.Objects.requireNonNull;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.EndpointMeter;
import io.tickwire.Handler;
import io.tickwire.Room;
import io.tickwire.Security;
import io.tickwire.Sockets;
import io.tickwire.Ticket;
import io.tickwire.internal.room.RoomQueues;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.service.SystemEvents;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Require;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An endpoint as the application sees it. */
final class PublicEndpoint implements Endpoint, RoomQueues.Owner, ServiceContext.Source, SystemEvents.Source {

    private final EndpointCore core;
    /** Kept, so that a registry which holds the meters weakly has them for as long as the endpoint lives. */
    private @Nullable List<EndpointMeter> meters;

    PublicEndpoint(EndpointCore core) {
        this.core = core;
    }

    @Override
    public Connection connect(Ticket ticket, byte[] joinPayload) {
        return core.nativeWire.dial(ticket, joinPayload);
    }

    @Override
    public int poll(Handler handler, int limit, Duration timeout) {
        return core.poller.poll(handler, limit, timeout);
    }

    @Override
    public void wakeUp() {
        core.poller.wakeUp();
    }

    @Override
    public void flush() {
        core.poller.flush();
    }

    @Override
    public Room newRoom() {
        return core.newRoom();
    }

    @Override
    public RoomQueues roomQueues() {
        return core.poller.room;
    }

    @Override
    public long nextPollInNs() {
        return core.poller.nextPollInNs();
    }

    @Override
    public void drain(String reason, Duration deadline) {
        requireNonNull(reason, "reason");
        long deadlineNs = core.nowNs()
                + Require.between("deadline", deadline, Duration.ZERO, Poller.MAX_WAIT)
                        .toNanos();
        core.onAgent(() -> core.table.drain(reason, deadlineNs));
    }

    @Override
    public void stopAccepting(String reason) {
        core.table.gate().setStopReason(requireNonNull(reason, "reason"));
    }

    @Override
    public void resumeAccepting() {
        core.table.gate().setStopReason(null);
    }

    @Override
    public boolean isAlive() {
        return core.isAlive();
    }

    @Override
    public int connectionCount() {
        return core.queues.connectionCount();
    }

    @Override
    public InetSocketAddress localAddress() {
        InetSocketAddress localAddress = core.localAddress();
        if (localAddress == null) {
            throw new IllegalStateException("this endpoint does not listen: it was made with open()");
        }
        return localAddress;
    }

    @Override
    public long nanoTime() {
        return core.host().nanoTime();
    }

    @Override
    public long memoryInUseBytes() {
        return core.queues.budget.bytesInUse();
    }

    @Override
    public Sockets.Path socketPath() {
        return core.network().path();
    }

    @Override
    public Security.CipherCode cipherCode() {
        return core.nativeWire.cipherCode();
    }

    @Override
    public Map<String, Long> counters() {
        return core.counters().snapshot(Count::isOnEndpoints);
    }

    @Override
    public synchronized List<EndpointMeter> meters() {
        if (meters == null) {
            meters = core.counters().meters(core.nativeWire.protocol(), this::connectionCount, this::memoryInUseBytes);
        }
        return meters;
    }

    @Override
    public void close() {
        core.close();
    }

    @Override
    public ServiceContext serviceContext() {
        return core;
    }

    @Override
    public SystemEvents openSystemEvents(Runnable wake) {
        return new WorkerEvents(core.pollers, wake);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RoomQueues.Owner room && room.roomQueues() == roomQueues();
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
