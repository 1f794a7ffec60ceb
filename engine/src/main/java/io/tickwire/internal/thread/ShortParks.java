package io.tickwire.internal.thread;

import static io.tickwire.internal.support.Time.MICROSECOND_NS;
import static io.tickwire.internal.support.Time.SECOND_NS;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Parks for microseconds, for one thread at a time. Some systems round every park up to a timer tick, 15.6 ms on
 * Windows, which would cap whatever parks between its steps. So parks are timed, and after several that overran, the
 * caller is told to do without, apart from one trial a second.
 */
public final class ShortParks {
    private static final long OVERRUN_NS = 500 * MICROSECOND_NS;

    /** A busy machine also delays a thread now and then, but a coarse timer does so every time. */
    private static final int OVERRUNS_IN_A_ROW = 8;

    private final LongSupplier clock;
    private final LongConsumer parker;
    private int overruns;
    private long lastParkNs;

    public ShortParks() {
        this(System::nanoTime, LockSupport::parkNanos);
    }

    ShortParks(LongSupplier clock, LongConsumer parker) {
        this.clock = clock;
        this.parker = parker;
    }

    public boolean areShort(long nowNs) {
        return overruns < OVERRUNS_IN_A_ROW || nowNs - lastParkNs >= SECOND_NS;
    }

    public void park(long durationNs) {
        long startNs = clock.getAsLong();
        parker.accept(durationNs);
        lastParkNs = clock.getAsLong();
        overruns = lastParkNs - startNs - durationNs > OVERRUN_NS ? Math.min(overruns + 1, OVERRUNS_IN_A_ROW) : 0;
    }
}
