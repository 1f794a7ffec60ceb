package io.tickwire.internal.service;

import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.support.Time;

/**
 * A protocol that shares the agent and its port. Only the agent calls it, except where stated; times are engine time.
 */
public interface Service {
    /**
     * Takes a datagram from the listening socket if its first bytes are this service's, and tells whether they were.
     */
    default boolean onDatagram(Datagram datagram, long nowNs) {
        return false;
    }

    /** Takes commands, fires timers and sends, within a budget. Returns the work done. */
    int doWork(long nowNs);

    /** Returns when {@link #doWork} is next needed: 0 if other threads have left it work, or {@link Time#NEVER}. */
    long nextWorkNs();

    /** Runs up to {@code limit} of the application's callbacks and returns their number. The polling thread calls. */
    default int poll(int limit) {
        return 0;
    }

    /** Ends everything in progress, because the endpoint is closing. */
    default void close() {}
}
