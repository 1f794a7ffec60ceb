package io.tickwire.internal.support;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free queue that links its elements, so that it has no bound and makes no garbage. Any thread may add, and one
 * takes. An element is in one such queue at a time.
 */
public final class LinkedQueue<T extends LinkedQueue.Node<T>> {
    /** What an element must extend. */
    public abstract static class Node<T> {
        @Nullable
        T next;
    }

    @SuppressWarnings("rawtypes") // A class literal has no type arguments.
    private static final AtomicReferenceFieldUpdater<LinkedQueue, Node> NEWEST =
            AtomicReferenceFieldUpdater.newUpdater(LinkedQueue.class, Node.class, "newest");

    /** Linked back to the oldest element that has not been collected. */
    private volatile @Nullable T newest;
    /** The batch in hand, linked forward. */
    private @Nullable T oldest;

    public void add(T element) {
        T before;
        do {
            before = newest;
            element.next = before;
        } while (!NEWEST.compareAndSet(this, before, element));
    }

    public boolean isEmpty() {
        return oldest == null && newest == null;
    }

    /** Returns the oldest element, and starts on the next batch if the last is used up. */
    @SuppressWarnings("unchecked") // Only add() sets the field.
    public @Nullable T poll() {
        T element = oldest == null && newest != null ? (T) NEWEST.getAndSet(this, null) : null;
        while (element != null) {
            T older = element.next;
            element.next = oldest;
            oldest = element;
            element = older;
        }
        return pollBatch();
    }

    /** Is like {@link #poll}, but leaves what has been added since the batch began. */
    public @Nullable T pollBatch() {
        T first = oldest;
        if (first != null) {
            oldest = first.next;
            first.next = null;
        }
        return first;
    }
}
