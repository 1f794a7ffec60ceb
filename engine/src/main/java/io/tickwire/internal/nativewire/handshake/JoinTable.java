package io.tickwire.internal.nativewire.handshake;

import io.tickwire.internal.connection.AddressQuotas;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TimerHeap;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The joins that a server remembers, by cookie, each with at most one timer. {@link AddressQuotas} bounds their number.
 */
final class JoinTable {
    private final Long2ObjectHashMap<Join> byCookie = new Long2ObjectHashMap<>();
    private final TimerHeap<Join> timers = new TimerHeap<>();

    @Nullable
    Join find(long cookieId) {
        return byCookie.get(cookieId);
    }

    void add(Join join) {
        byCookie.put(join.cookieId, join);
    }

    void forget(Join join) {
        schedule(join, Time.NEVER);
        byCookie.remove(join.cookieId);
        join.share.forgetJoin();
    }

    void schedule(Join join, long dueNs) {
        timers.set(join, dueNs);
    }

    long nextDueNs() {
        return timers.nextDueNs();
    }

    /** Returns the join whose timer is next, and cancels that timer. */
    Join next() {
        return timers.removeFirst();
    }
}
