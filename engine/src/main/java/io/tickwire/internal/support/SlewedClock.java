package io.tickwire.internal.support;

import io.tickwire.PeerClock;
import java.lang.invoke.VarHandle;

/**
 * The peer's clock as the application sees it: our own plus an offset that moves evenly to the latest estimate. The
 * agent writes, and any thread reads.
 *
 * <p>The fields are guarded by a sequence lock. Both sides read the time inside it, so no reader follows an old slew
 * past the moment at which the new one starts, and time cannot go back.
 */
public final class SlewedClock implements PeerClock {
    /** Two clocks are taken to drift apart by at most one part in this many, which is 500 ppm. */
    public static final int DRIFT_PARTS = 2000;

    private static final long MIN_SLEW_NS = 500 * Time.MILLISECOND_NS;
    /** A slew takes at least this many times its distance, so the clock runs at most a quarter off its pace. */
    private static final int SLEW_FACTOR = 4;

    private enum Reading {
        TIME,
        OFFSET,
        ERROR
    }

    private final EngineClock clock;

    /** Odd while the agent writes. */
    private volatile int version;

    private volatile boolean known;
    private volatile boolean wanted;
    private long startNs;
    private long targetNs;
    private long distanceNs;
    private long targetErrorNs;

    public SlewedClock(EngineClock clock) {
        this.clock = clock;
    }

    /** Heads for an estimate of the offset, which is wrong by at most {@code errorNs}, or steps to it. */
    public void aimAt(long offsetNs, long errorNs, boolean step) {
        int before = version;
        version = before + 1;
        VarHandle.fullFence();
        long nowNs = clock.nowNs();
        distanceNs = step ? 0 : offsetNs - (targetNs - remainingNs(nowNs));
        targetNs = offsetNs;
        targetErrorNs = errorNs;
        startNs = nowNs;
        version = before + 2;
        known = true;
    }

    /** Leaves the offset where it is for good. */
    public void endSlew() {
        if (known) {
            aimAt(offsetNs(), errorNs(), false);
        }
    }

    public void forget() {
        known = false;
    }

    /** Notes that the application uses the clock, and tells whether that is news. */
    public boolean want() {
        if (wanted) {
            return false;
        }
        wanted = true;
        return true;
    }

    public boolean isWanted() {
        return wanted;
    }

    private long remainingNs(long nowNs) {
        double slewNs = Math.max(MIN_SLEW_NS, SLEW_FACTOR * Math.abs((double) distanceNs));
        return (long) (distanceNs * Math.max(0, 1 - (nowNs - startNs) / slewNs));
    }

    private long read(Reading reading) {
        while (true) {
            int before = version;
            long nowNs = clock.nowNs();
            long remainingNs = remainingNs(nowNs);
            long value = switch (reading) {
                case TIME -> clock.toHostNs(nowNs) + targetNs - remainingNs;
                case OFFSET -> targetNs - remainingNs;
                case ERROR -> targetErrorNs + Math.abs(remainingNs) + (nowNs - startNs) / DRIFT_PARTS;
            };
            VarHandle.acquireFence();
            if ((before & 1) == 0 && version == before) {
                return value;
            }
            Thread.onSpinWait();
        }
    }

    @Override
    public boolean isKnown() {
        return known;
    }

    @Override
    public long nanoTime() {
        return known ? read(Reading.TIME) : clock.toHostNs(clock.nowNs());
    }

    @Override
    public long errorNs() {
        return known ? read(Reading.ERROR) : Long.MAX_VALUE;
    }

    public long offsetNs() {
        return known ? read(Reading.OFFSET) : 0;
    }
}
