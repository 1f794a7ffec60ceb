package io.tickwire.internal.support;

import java.util.function.LongSupplier;

/** Turns a host's clock into engine {@link Time} and back. Any thread may call. */
public final class EngineClock {
    private final LongSupplier hostClock;
    private final long hostAheadNs;

    public EngineClock(LongSupplier hostClock) {
        this.hostClock = hostClock;
        this.hostAheadNs = hostClock.getAsLong() - Time.START_NS;
    }

    public long nowNs() {
        return fromHostNs(hostClock.getAsLong());
    }

    public long fromHostNs(long hostNs) {
        return hostNs - hostAheadNs;
    }

    public long toHostNs(long engineNs) {
        return engineNs + hostAheadNs;
    }
}
