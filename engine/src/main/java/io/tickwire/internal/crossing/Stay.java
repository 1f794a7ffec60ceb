package io.tickwire.internal.crossing;

import io.tickwire.internal.support.LinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * A connection's time in one room, and its place in that room's line. A move begins a new stay and leaves the old one
 * behind, so it needs nothing of the old room's thread.
 */
final class Stay extends LinkedQueue.Node<Stay> {
    private static final AtomicIntegerFieldUpdater<Stay> IN_LINE =
            AtomicIntegerFieldUpdater.newUpdater(Stay.class, "inLine");

    final Lane lane;
    private final EventQueue queue;
    private volatile int inLine;

    // The poller's own.
    boolean owesEnter;
    /** Whether the handler has seen the connection come, and not yet go. */
    boolean present;
    /** Whether the last turn found an earlier room's handler still busy with the connection. */
    private boolean blocked;

    Stay(EventQueue queue, Lane lane, boolean owesEnter) {
        this.queue = queue;
        this.lane = lane;
        this.owesEnter = owesEnter;
    }

    /** Asks for a turn. Any thread may call, after it has posted an event. */
    void announce() {
        if (tryJoinLine()) {
            lane.dispatcher().add(this);
        }
    }

    boolean isOver() {
        return queue.stay() != this;
    }

    /** Passes on up to {@code limit} events, which is at least one, and returns their number. */
    int takeTurn(Delivery delivery, int limit) {
        if (isOver()) {
            return tellLeave(delivery);
        }
        blocked = !queue.tryTake();
        if (blocked) {
            return 0;
        }
        try {
            return queue.deliver(this, delivery, limit);
        } finally {
            queue.release(this);
        }
    }

    private int tellLeave(Delivery delivery) {
        if (!present) {
            return 0;
        }
        present = false;
        delivery.leave(queue.handle);
        return 1;
    }

    /** Tells whether another turn is needed. If not, it has stepped out of line. */
    boolean keepsPlace() {
        if (hasEvents()) {
            return true;
        }
        inLine = 0;
        return hasEvents() && tryJoinLine(); // An event's poster may still have seen it in line.
    }

    /** A move may make the answer stale, which is harmless, since a move asks for a turn for both stays. */
    private boolean hasEvents() {
        return isOver() ? present : blocked || queue.hasEvents(this);
    }

    private boolean tryJoinLine() {
        return inLine == 0 && IN_LINE.compareAndSet(this, 0, 1);
    }
}
