package io.tickwire.internal.exchange;

import java.util.concurrent.atomic.AtomicLong;

/** Sets of channel indexes in an atomic word. */
final class Masks {
    private Masks() {}

    /** Sets a bit and tells whether it was clear. */
    static boolean set(AtomicLong mask, int index) {
        long bit = 1L << index;
        return (mask.get() & bit) == 0 && (mask.getAndAccumulate(bit, (a, b) -> a | b) & bit) == 0;
    }

    static void clear(AtomicLong mask, int index) {
        mask.getAndAccumulate(~(1L << index), (a, b) -> a & b);
    }

    /** Clears all bits and returns them. */
    static long take(AtomicLong mask) {
        return mask.get() == 0 ? 0 : mask.getAndSet(0);
    }
}
