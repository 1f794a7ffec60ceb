package io.tickwire.internal.endpoint;

import io.tickwire.Handler;
import io.tickwire.internal.events.EventDispatcher;
import io.tickwire.internal.service.SystemEvents;

/** The system channels' events, for a worker whose last callbacks a failed endpoint waits for. */
final class WorkerEvents implements SystemEvents {
    private final Pollers pollers;
    private final EventDispatcher dispatcher;

    WorkerEvents(Pollers pollers, Runnable wakeWorker) {
        this.pollers = pollers;
        dispatcher = pollers.queues.openSystemEvents(wakeWorker);
    }

    @Override
    public int poll(Handler handler, int limit) {
        return dispatcher.poll(handler, limit);
    }

    @Override
    public boolean hasEvents() {
        return dispatcher.hasEvents();
    }

    @Override
    public boolean hasFailed() {
        return pollers.hasAgentFailed();
    }

    @Override
    public void setWorking(boolean working) {
        pollers.queues.setWorkerRunning(working);
        pollers.wakeAll();
    }
}
