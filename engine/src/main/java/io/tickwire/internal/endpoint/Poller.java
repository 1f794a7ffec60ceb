package io.tickwire.internal.endpoint;

import static java.util.Objects.requireNonNull;

import io.tickwire.Handler;
import io.tickwire.internal.events.EventDispatcher;
import io.tickwire.internal.events.HandlerErrors;
import io.tickwire.internal.room.RoomQueues;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The application's end of a room: it hands out events, waits for them, and may run the agent in between. */
final class Poller {
    static final Duration MAX_WAIT = Duration.ofDays(365);

    /** Nothing signals when a rate limit releases events, so the poll looks again this often. */
    private static final long THROTTLED_WAIT_NS = Time.MILLISECOND_NS;

    final RoomQueues room;
    private final List<Service> services = new CopyOnWriteArrayList<>();
    private final AtomicBoolean polling = new AtomicBoolean();
    private final Pollers pollers;
    private final EventDispatcher dispatcher;
    private final PollSignal signal;
    private final HandlerErrors errors;
    private final boolean firstRoom;

    /** The handler of the poll in progress. */
    private @Nullable Handler polledHandler;

    /** Whether the last poll stopped at its limit. */
    private boolean filled;

    private volatile boolean wokenUp;

    private boolean servicesFirst;

    Poller(Pollers pollers, RoomQueues room, PollSignal signal, HandlerErrors errors) {
        this.pollers = pollers;
        this.room = room;
        this.signal = signal;
        this.errors = errors;
        dispatcher = room.dispatcher;
        firstRoom = room == pollers.queues.firstRoom;
    }

    void add(Service service) {
        services.add(service);
    }

    int poll(Handler handler, int limit, Duration timeout) {
        Require.between("limit", limit, 1, Integer.MAX_VALUE);
        long timeoutNs = (timeout.compareTo(MAX_WAIT) < 0 ? timeout : MAX_WAIT).toNanos();
        if (!polling.compareAndSet(false, true)) {
            throw new IllegalStateException("poll was called from a handler, or by two threads at once");
        }
        try {
            pollers.beforePoll();
            polledHandler = handler;
            dispatcher.endAnswers();
            boolean wasClosed = isClosed();
            int events = pollOnce(handler, limit);
            return events > 0 || timeoutNs <= 0 || !pollers.host.canBlock()
                    ? events
                    : pollUntil(handler, limit, timeoutNs, wasClosed);
        } finally {
            if (wokenUp) {
                wokenUp = false;
            }
            polling.lazySet(false);
            pollers.afterPoll();
        }
    }

    /**
     * Waits for events. A close that came before this poll does not end the wait, or every later poll would return at
     * once and spin.
     */
    private int pollUntil(Handler handler, int limit, long timeoutNs, boolean wasClosed) {
        long startNs = pollers.host.nanoTime();
        int events = 0;
        long leftNs = timeoutNs;
        while (events == 0
                && leftNs > 0
                && !wokenUp
                && isClosed() == wasClosed
                && !Thread.currentThread().isInterrupted()) {
            await(dispatcher.hasEvents() ? Math.min(leftNs, THROTTLED_WAIT_NS) : leftNs);
            events = pollOnce(handler, limit);
            leftNs = timeoutNs - (pollers.host.nanoTime() - startNs);
        }
        return events;
    }

    private void await(long timeoutNs) {
        InlineAgent agent = agentToRun();
        if (agent != null && agent.trySleep(signal, timeoutNs)) {
            return;
        }
        if (signal.beginWait(false)) {
            pollers.agent.dozes.addWaiting(1);
            LockSupport.parkNanos(
                    agent != null && !agent.isClosing() ? Math.min(timeoutNs, THROTTLED_WAIT_NS) : timeoutNs);
            pollers.agent.dozes.addWaiting(-1);
        }
        signal.endWait();
    }

    private int pollOnce(Handler handler, int limit) {
        pollers.agent.dozes.onPoll();
        signal.reset(); // Reset before checking for faults, since a fault raises it too.
        Throwable fatal = pollers.queues.faults.fatal();
        if (fatal != null && pollers.inlineAgent != null) {
            pollers.inlineAgent.close();
        }
        boolean last = fatal != null && pollers.hasFailed();
        InlineAgent agent = agentToRun();
        int events = agent == null ? deliver(handler, limit) : cycleAndDeliver(agent, handler, limit);
        if (firstRoom) {
            errors.tellBug(handler);
        }
        errors.throwPending();
        if (last && events == 0 && !dispatcher.hasEvents()) {
            throw new IllegalStateException("the endpoint has failed: " + fatal, fatal);
        }
        return events;
    }

    /** Takes what a service's callback threw, during a poll. */
    void onCallbackError(Throwable thrown) {
        errors.onError(requireNonNull(polledHandler), null, thrown);
    }

    /**
     * Returns the agent if this call is to run it. A further room runs it only on the thread that polls the endpoint.
     * Another thread could be inside the agent when the endpoint is polled, and that poll would then do nothing.
     */
    private @Nullable InlineAgent agentToRun() {
        InlineAgent agent = pollers.inlineAgent;
        return agent != null && (firstRoom || agent.isPollingThread()) ? agent : null;
    }

    private int cycleAndDeliver(InlineAgent agent, Handler handler, int limit) {
        if (firstRoom) {
            agent.setPollingThread();
        }
        int events = 0;
        boolean unread = true;
        for (int cycle = 0; unread && events < limit && cycle < InlineAgent.MAX_CYCLES; cycle++) {
            unread = agent.receive();
            signal.reset();
            events += deliver(handler, limit - events);
            agent.send(false); // After the handlers, so that their answers carry the ACKs.
        }
        if (events > 0 || !signal.isRaised()) {
            return events;
        }
        signal.reset();
        return deliver(handler, limit);
    }

    private int deliver(Handler handler, int limit) {
        int events = servicesFirst ? pollServices(limit) : 0;
        events += dispatcher.poll(handler, limit - events);
        events += servicesFirst ? 0 : pollServices(limit - events);
        filled = events >= limit;
        servicesFirst ^= filled; // Or steady traffic of one kind would starve the other.
        return events;
    }

    private int pollServices(int limit) {
        int events = 0;
        for (int i = 0; i < services.size() && events < limit; i++) {
            events += services.get(i).poll(limit - events);
        }
        return events;
    }

    void flush() {
        pollers.queues.sending.flush(room.flushes);
        InlineAgent agent = agentToRun();
        if (agent != null) {
            agent.send(true);
        }
    }

    long nextPollInNs() {
        if (filled || signal.isRaised()) {
            return 0;
        }
        InlineAgent agent = agentToRun();
        long waitNs = agent == null ? THROTTLED_WAIT_NS : agent.nextWorkInNs(THROTTLED_WAIT_NS);
        return dispatcher.hasEvents() ? Math.min(THROTTLED_WAIT_NS, waitNs) : waitNs;
    }

    /** Also ends the wait, which a signal without an event does not. */
    void wakeUp() {
        wokenUp = true;
        signal.raise();
    }

    void wake() {
        signal.raise();
    }

    boolean isPolling() {
        return polling.get();
    }

    /** Tells whether the room has closed and can never be in the middle of a message again. */
    boolean isReusable() {
        return room.isClosed() && !isPolling();
    }

    private boolean isClosed() {
        return pollers.isClosed() || room.isClosed();
    }
}
