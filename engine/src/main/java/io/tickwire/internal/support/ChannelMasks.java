package io.tickwire.internal.support;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/** A set of channel indexes in a volatile field. Any thread may call. */
public record ChannelMasks<T>(AtomicLongFieldUpdater<T> field) {
    /** Sets a bit and tells whether it was clear. */
    public boolean set(T owner, int index) {
        long bit = 1L << index;
        return (field.get(owner) & bit) == 0 && (field.getAndAccumulate(owner, bit, (a, b) -> a | b) & bit) == 0;
    }

    public void clear(T owner, int index) {
        field.getAndAccumulate(owner, ~(1L << index), (a, b) -> a & b);
    }

    /** Clears all bits and returns them. */
    public long take(T owner) {
        return field.get(owner) == 0 ? 0 : field.getAndSet(owner, 0);
    }
}
