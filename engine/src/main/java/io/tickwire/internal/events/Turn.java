package io.tickwire.internal.events;

import io.tickwire.internal.support.LinkedQueue;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/** A connection's place in the line of one room. A move leaves it behind, so needs nothing of that room's thread. */
public abstract class Turn extends LinkedQueue.Node<Turn> {
    private static final AtomicIntegerFieldUpdater<Turn> IN_LINE =
            AtomicIntegerFieldUpdater.newUpdater(Turn.class, "inLine");

    private volatile int inLine;

    // The poller's own.
    boolean owesEnter;
    /** Whether the handler has seen the connection come, and not yet go. */
    protected boolean present;

    protected Turn(boolean owesEnter) {
        this.owesEnter = owesEnter;
    }

    /** Tells whether the connection has moved on. */
    protected abstract boolean isOver();

    /** Passes on up to {@code limit} events, which is at least one, and returns their number. */
    protected abstract int take(Delivery delivery, int limit);

    /** A move may make the answer stale, which is harmless, since a move asks for a turn in both rooms. */
    protected abstract boolean hasEvents();

    /** Runs just before the handler sees the connection open or enter. */
    protected abstract void onGreeting();

    /** Tells whether the close event is this room's to pass on, after which the application can move it no more. */
    protected abstract boolean tryEnd();

    /** Tells whether another turn is needed. If not, it has stepped out of line. */
    final boolean keepsPlace() {
        if (hasEvents()) {
            return true;
        }
        inLine = 0;
        return hasEvents() && tryJoinLine(); // An event's poster may still have seen it in line.
    }

    final boolean tryJoinLine() {
        return inLine == 0 && IN_LINE.compareAndSet(this, 0, 1);
    }
}
