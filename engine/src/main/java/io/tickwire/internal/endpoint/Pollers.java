package io.tickwire.internal.endpoint;

import io.tickwire.Room;
import io.tickwire.internal.agent.AgentCycle;
import io.tickwire.internal.events.HandlerErrors;
import io.tickwire.internal.events.WholeMessage;
import io.tickwire.internal.handle.EndpointQueues;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.room.RoomQueues;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pollers of an endpoint's rooms, and what they share. */
final class Pollers {
    final Host host;
    final EndpointQueues queues;
    /** Null if the agent has a thread. */
    final @Nullable InlineAgent inlineAgent;

    final AgentCycle agent;

    /**
     * An array, because walking it must not allocate when the heap is full. A closed room stays until a new one takes
     * its memory.
     */
    private volatile Poller[] all = {};

    private volatile boolean closed;
    private volatile @Nullable Runnable cleanUp;
    private volatile boolean cleaning;

    Pollers(Host host, EndpointQueues queues, AgentCycle agent, boolean callerRunsAgent) {
        this.host = host;
        this.queues = queues;
        this.agent = agent;
        inlineAgent = callerRunsAgent ? new InlineAgent(agent, queues.faults) : null;
    }

    synchronized Poller add(Poller poller) {
        all = Stream.concat(Arrays.stream(all), Stream.of(poller)).toArray(Poller[]::new);
        return poller;
    }

    synchronized Poller open(Room room) {
        Poller reusable =
                Arrays.stream(all).filter(Poller::isReusable).findFirst().orElse(null);
        PollSignal signal = new PollSignal(agent::wake);
        HandlerErrors errors = new HandlerErrors(queues.faults);
        WholeMessage whole =
                reusable == null ? new WholeMessage(queues.memory) : reusable.room.dispatcher.wholeMessage();
        RoomQueues opened = new RoomQueues(room, queues.newDispatcher(whole, signal::raise, errors), queues.firstRoom);
        all = Arrays.stream(all).filter(poller -> poller != reusable).toArray(Poller[]::new);
        return add(new Poller(this, opened, signal, errors));
    }

    void close(Poller poller) {
        poller.room.close();
        poller.wake();
    }

    void wakeAll() {
        for (Poller poller : all) {
            poller.wake();
        }
    }

    /** Tells whether a thread has died, and the agent has posted its last events. */
    boolean hasAgentFailed() {
        return queues.faults.fatal() != null && agent.isFinished();
    }

    /** Tells whether a thread has died, and both the agent and the worker have posted their last events. */
    boolean hasFailed() {
        return hasAgentFailed() && !queues.isWorkerRunning();
    }

    boolean isClosed() {
        return closed;
    }

    /** Ends the polls that are waiting, and runs an action at a moment when nothing polls. */
    void onClosed(Runnable action) {
        cleanUp = action;
        closed = true;
        wakeAll();
        afterPoll();
    }

    /**
     * A poller calls this after marking itself as polling. So either the clean-up sees that mark and stays away, or the
     * poller waits here until it is over.
     */
    void beforePoll() {
        while (cleaning) {
            Thread.onSpinWait();
        }
    }

    void afterPoll() {
        if (cleanUp != null) {
            tryCleanUp();
        }
    }

    private synchronized void tryCleanUp() {
        Runnable action = cleanUp;
        cleaning = true;
        try {
            if (action != null && Arrays.stream(all).noneMatch(Poller::isPolling)) {
                cleanUp = null;
                action.run();
            }
        } finally {
            cleaning = false;
        }
    }
}
