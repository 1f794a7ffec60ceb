package io.tickwire.internal.crossing;

import io.tickwire.internal.service.Callback;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Which room each connection is in. Its lock decides the races between a move, a room's close and a connection's last
 * events. No message takes it, nor does the agent, and no handler runs under it.
 */
public final class Roster {
    private final Lane first;

    /** What each further room must hand back when it closes. The order is kept, so that the simulator replays. */
    private final Map<Lane, Set<EventQueue>> members = new HashMap<>();

    Roster(Lane first) {
        this.first = first;
    }

    synchronized void open(Lane room) {
        members.put(room, new LinkedHashSet<>());
    }

    /** Closes a room other than the first. */
    public synchronized void close(Lane room) {
        Set<EventQueue> leaving = members.remove(room);
        if (leaving != null) {
            leaving.forEach(queue -> relocate(queue, first));
            room.close();
        }
    }

    /** Tells whether the connection is in {@code room} now, and will have its close event there or further on. */
    synchronized boolean move(EventQueue queue, Lane room) {
        if (queue.closeTold || room.isClosed()) {
            return false;
        }
        if (queue.stay().lane != room) {
            relocate(queue, room);
        }
        return true;
    }

    /** Tells whether the close event is this stay's to pass on, after which the application can move it no more. */
    synchronized boolean tryEnd(EventQueue queue, Stay stay) {
        if (stay.isOver()) {
            return false;
        }
        queue.closeTold = true;
        return true;
    }

    /** Posts a callback. It may come after the close event, and then its room must still hand it back. */
    synchronized void post(EventQueue queue, Callback callback) {
        queue.callbacks.add(callback);
        Stay stay = queue.stay();
        stay.announce();
        if (stay.lane.isClosed()) {
            relocate(queue, first);
        } else {
            enrol(queue);
        }
    }

    /** Forgets a connection that has had its close event, unless callbacks wait. */
    synchronized void forgetIfDone(EventQueue queue) {
        if (queue.callbacks.isEmpty()) {
            strikeOff(queue);
        }
    }

    private void relocate(EventQueue queue, Lane room) {
        Stay old = queue.stay();
        Stay next = new Stay(queue, room, true);
        strikeOff(queue);
        queue.begin(next);
        enrol(queue);
        queue.handle.sends().hold.moveTo(room.flushes);
        old.announce();
        next.announce();
    }

    private void enrol(EventQueue queue) {
        Set<EventQueue> others = members.get(queue.stay().lane);
        if (others != null) {
            others.add(queue);
        }
    }

    private void strikeOff(EventQueue queue) {
        Set<EventQueue> others = members.get(queue.stay().lane);
        if (others != null) {
            others.remove(queue);
        }
    }
}
