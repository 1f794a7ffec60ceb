package io.tickwire.internal.socket.linux;

import static io.tickwire.internal.support.Time.MICROSECOND_NS;
import static io.tickwire.internal.support.Time.SECOND_NS;

import io.tickwire.internal.socket.linux.Libc.Function;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Turns the kernel's wall-clock timestamps into {@link System#nanoTime()}. The two clocks are slewed together, so their
 * offset changes only when the wall clock is set. It is kept until then, which leaves the gaps between stamps exact.
 */
final class KernelClock {
    private static final long TOLERANCE_NS = 5 * MICROSECOND_NS;

    private final Libc libc;
    private final UnsafeBuffer timespec = Libc.allocate(Abi.TIMESPEC_BYTES);
    private long offsetNs;
    private int jumps;

    KernelClock(Libc libc) {
        this.libc = libc;
        for (int i = 0; i < 3; i++) { // The first calls are slow, and so inexact.
            read();
        }
    }

    static long timespecNs(UnsafeBuffer buffer, int offset) {
        return buffer.getLong(offset + Abi.TIMESPEC_SECONDS) * SECOND_NS + buffer.getLong(offset + Abi.TIMESPEC_NANOS);
    }

    /** Returns {@link System#nanoTime()}, and corrects the offset if this reading proves it wrong. */
    long read() {
        long beforeNs = System.nanoTime();
        libc.call(Function.CLOCK_GETTIME, Abi.CLOCK_REALTIME, timespec.addressOffset(), 0);
        long afterNs = System.nanoTime();
        long wallNs = timespecNs(timespec, 0);
        long convertedNs = toNanoTime(wallNs);
        if (beforeNs - convertedNs > TOLERANCE_NS || convertedNs - afterNs > TOLERANCE_NS) {
            offsetNs = beforeNs + (afterNs - beforeNs) / 2 - wallNs;
            jumps++;
        }
        return afterNs;
    }

    long toNanoTime(long wallNs) {
        return wallNs + offsetNs;
    }

    /** Returns how often the offset has changed. A timestamp from before a change cannot be converted after it. */
    int jumps() {
        return jumps;
    }
}
