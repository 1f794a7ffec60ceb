package io.tickwire.internal.udt;

import io.tickwire.internal.service.ServiceContext;
import org.jspecify.annotations.Nullable;

/**
 * Unfinished messages could fill the pool and wait for each other for good. So one UDT connection at a time may finish
 * its own from the pool's reserve. Only the agent takes turns.
 */
final class UdtReserve {
    private @Nullable UdtReceiver holder;
    private long highestTaken;

    static UdtReserve of(ServiceContext endpoint) {
        try {
            return endpoint.singleton(UdtReserve.class, UdtReserve::new);
        } catch (IllegalStateException closed) {
            return new UdtReserve(); // A connect on a closed endpoint ends with an event, not an exception.
        }
    }

    /** Lets a packet in, unless another connection has yet to pass on all that it took. */
    boolean take(UdtReceiver receiver, long sequence) {
        if (receiver.equals(holder)) {
            highestTaken = Math.max(highestTaken, sequence);
            return true;
        }
        if (holder != null && holder.stillHolds(highestTaken)) {
            return false;
        }
        holder = receiver;
        highestTaken = sequence;
        return true;
    }
}
