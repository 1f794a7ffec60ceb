package io.tickwire.internal.events;

import static java.util.Objects.requireNonNull;

import io.tickwire.Handler;
import io.tickwire.internal.support.LinkedQueue;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;

/**
 * Everything that waits for one poller: join requests, callbacks, and the connections that have events, taken in turn.
 */
public final class EventDispatcher {
    /** The events that one connection gets before the next has its turn. */
    private static final int TURN_EVENTS = 32;

    private static final int CHUNK_SIZE = 1024;

    private final LinkedQueue<Turn> arrivals = new LinkedQueue<>();
    // Bounded by its users, since handshakes in progress are limited.
    private final MpscUnboundedAtomicArrayQueue<Consumer<Delivery>> calls =
            new MpscUnboundedAtomicArrayQueue<>(CHUNK_SIZE);

    private final ArrayDeque<Turn> line = new ArrayDeque<>();
    private final AtomicInteger waitingJoins = new AtomicInteger();
    private final Delivery delivery;
    private final Runnable wakePoller;
    private final HeldWakeups wakeups;

    /** Whether calls get the event that is left over when a limit is halved. */
    private int oddEvent;

    public EventDispatcher(Delivery delivery, Runnable wakePoller, HeldWakeups wakeups) {
        this.wakeups = wakeups;
        this.delivery = delivery;
        this.wakePoller = wakePoller;
    }

    /** Returns the buffer for fragmented messages, which a later room may take over. */
    public WholeMessage wholeMessage() {
        return delivery.whole;
    }

    /** Returns the number of join requests that have not been polled. */
    public int waitingJoins() {
        return waitingJoins.get();
    }

    public void post(JoinCall request) {
        waitingJoins.incrementAndGet();
        calls.add(target -> {
            waitingJoins.decrementAndGet();
            if (request.isWaiting()) {
                target.join(request);
            }
        });
        wakePoller.run();
    }

    public void post(Runnable callback) {
        calls.add(target -> target.run(null, callback));
        wakePoller.run();
    }

    /** Puts a connection in line, unless it is. Any thread may call. */
    public void announce(Turn turn) {
        if (turn.tryJoinLine()) {
            arrivals.add(turn);
            wakeups.wake(wakePoller);
        }
    }

    public void wake() {
        wakePoller.run();
    }

    /** Ends the time in which a closing connection takes answers to the messages passed on so far. */
    public void endAnswers() {
        delivery.polls.incrementAndGet();
    }

    public int poll(Handler handler, int limit) {
        delivery.begin(handler);
        oddEvent ^= 1;
        int count = pollCalls(limit / 2 + (limit & oddEvent)); // Half, so that a rush of joins leaves room for players.
        count += pollInboxes(limit - count);
        count += pollCalls(limit - count);

        return count;
    }

    private int pollCalls(int limit) {
        int count = 0;
        for (; count < limit && !calls.isEmpty(); count++) {
            requireNonNull(calls.poll()).accept(delivery);
        }
        return count;
    }

    private int pollInboxes(int limit) {
        for (Turn turn = arrivals.poll(); turn != null; turn = arrivals.poll()) {
            line.add(turn);
        }
        int count = 0;
        int idleTurns = 0; // A rate limit, an open claim or a move can leave a connection in line with nothing to give.
        while (count < limit && idleTurns < line.size()) {
            Turn turn = line.remove();
            int delivered = turn.take(delivery, Math.min(TURN_EVENTS, limit - count));
            count += delivered;
            if (turn.keepsPlace()) {
                line.add(turn);
                idleTurns = delivered == 0 ? idleTurns + 1 : 0;
            }
        }
        return count;
    }

    public boolean hasEvents() {
        return !arrivals.isEmpty() || !calls.isEmpty() || !line.isEmpty();
    }
}
