package io.tickwire.internal.room;

import io.tickwire.internal.events.Delivery;
import io.tickwire.internal.events.EventQueue;
import io.tickwire.internal.events.Turn;
import io.tickwire.internal.send.FlushHold;
import io.tickwire.internal.service.Callback;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * Which room polls a connection's events. The first room's lock decides the races between a move, a room's close and
 * the last events. No message takes it, nor does the agent, and no handler runs under it.
 */
public final class RoomMembership {
    private static final AtomicIntegerFieldUpdater<RoomMembership> TAKEN =
            AtomicIntegerFieldUpdater.newUpdater(RoomMembership.class, "taken");

    public final EventQueue queue;

    private final FlushHold hold;
    private final RoomQueues first;
    private final Runnable onEnd;
    private volatile Visit visit;
    /** Set while a poller has its turn, since the room that a connection has just left may not be done with it. */
    private volatile int taken;

    /** Begins in the {@code first} room. {@code onEnd} runs just before the close event. */
    public RoomMembership(EventQueue queue, FlushHold hold, RoomQueues first, Runnable onEnd) {
        this.queue = queue;
        this.hold = hold;
        this.first = first;
        this.onEnd = onEnd;
        visit = new Visit(first, false);
    }

    public RoomQueues room() {
        return visit.room;
    }

    /** Has the room give the connection a turn. Any thread may call, after it has posted an event. */
    public void announce() {
        visit.announce();
    }

    /** Tells whether the connection is in {@code room} now, and will have its close event there or further on. */
    public boolean moveTo(RoomQueues room) {
        synchronized (first) {
            boolean possible = !queue.closeTold && !room.isClosed();
            if (possible && visit.room != room) {
                relocate(room);
            }
            return possible;
        }
    }

    /** Posts a callback. It may come after the close event, and then its room must still hand it back. */
    public void post(Callback callback) {
        synchronized (first) {
            queue.callbacks.add(callback);
            announce();
            if (visit.room.isClosed()) {
                relocate(first);
            } else {
                visit.enrol();
            }
        }
    }

    private void relocate(RoomQueues room) {
        Visit old = visit;
        old.room.members.remove(old);
        old.room.setListed(queue.connection(), false);
        visit = new Visit(room, true);
        visit.enrol();
        hold.moveTo(room.flushes);
        old.announce();
        announce();
    }

    /** The connection's time in one room. */
    private final class Visit extends Turn implements RoomQueues.Member {
        final RoomQueues room;
        /** Whether the last turn found an earlier room's handler still busy with the connection. */
        private boolean blocked;

        Visit(RoomQueues room, boolean owesEnter) {
            super(owesEnter);
            this.room = room;
        }

        void announce() {
            room.dispatcher.announce(this);
        }

        void enrol() {
            if (room != first) {
                room.members.add(this);
            }
        }

        @Override
        public void evict() {
            relocate(first);
        }

        @Override
        protected boolean isOver() {
            return visit != this;
        }

        @Override
        protected int take(Delivery delivery, int limit) {
            if (isOver()) {
                return queue.tellLeave(this, delivery);
            }
            blocked = taken != 0 || !TAKEN.compareAndSet(RoomMembership.this, 0, 1);
            try {
                return blocked ? 0 : queue.deliver(this, delivery, limit);
            } finally {
                if (!blocked) {
                    release();
                }
            }
        }

        private void release() {
            if (queue.closeTold) {
                synchronized (first) {
                    if (queue.callbacks.isEmpty()) {
                        visit.room.members.remove(visit);
                    }
                }
            }
            TAKEN.lazySet(RoomMembership.this, 0);
            if (isOver()) { // The new room may have waited for this turn, or missed the events that it had in hand.
                visit.announce();
                visit.room.dispatcher.wake();
            }
        }

        @Override
        protected boolean hasEvents() {
            return isOver() ? present : blocked || queue.hasEvents(this);
        }

        @Override
        protected void onGreeting() {
            synchronized (first) {
                if (!isOver()) {
                    room.setListed(queue.connection(), true);
                }
            }
        }

        @Override
        protected boolean tryEnd() {
            synchronized (first) {
                if (isOver()) {
                    return false;
                }
                queue.closeTold = true;
                room.setListed(queue.connection(), false);
            }
            onEnd.run();
            return true;
        }
    }
}
