package io.tickwire.internal.support;

import java.util.Arrays;

/**
 * A heap of timers by due time. Each timer holds its index, so moving or cancelling one needs no search. Unlike a timer
 * wheel, the heap knows when the next one is due.
 */
public final class TimerHeap<T extends TimerHeap.Timer> {
    /** Something with one due time, in at most one heap. */
    public abstract static class Timer {
        private long dueNs = Time.NEVER;
        private int heapIndex = -1;

        public final long dueNs() {
            return dueNs;
        }
    }

    /** A node's children share a cache line, and few levels mean few timers moved. */
    private static final int ARITY = 8;

    private static final Timer VACANT = new Timer() {};

    private Timer[] timers = new Timer[16];

    /** A copy of each due time, so that comparing touches no timer: with many connections each is a cache miss. */
    private long[] dueTimesNs = new long[16];

    private int size;

    public long nextDueNs() {
        return size == 0 ? Time.NEVER : dueTimesNs[0];
    }

    @SuppressWarnings("unchecked") // Only set() adds to the heap.
    public T removeFirst() {
        T first = (T) timers[0];
        set(first, Time.NEVER);
        return first;
    }

    /** Sets a timer; {@link Time#NEVER} or later cancels it. */
    public void set(T owner, long dueNs) {
        Timer timer = owner;
        int index = timer.heapIndex;
        timer.dueNs = dueNs;
        if (dueNs < Time.NEVER) {
            sift(timer, dueNs, index < 0 ? addSlot() : index);
        } else if (index >= 0) {
            timer.heapIndex = -1;
            size--;
            if (index != size) {
                sift(timers[size], dueTimesNs[size], index);
            }
            timers[size] = VACANT;
        }
    }

    private int addSlot() {
        if (size == timers.length) {
            timers = Arrays.copyOf(timers, 2 * size);
            dueTimesNs = Arrays.copyOf(dueTimesNs, 2 * size);
        }
        return size++;
    }

    private void sift(Timer timer, long dueNs, int start) {
        int index = start;
        while (index > 0 && dueTimesNs[(index - 1) / ARITY] > dueNs) {
            index = moveInto(index, (index - 1) / ARITY);
        }
        for (int child = soonestChild(index); child < size && dueTimesNs[child] < dueNs; child = soonestChild(index)) {
            index = moveInto(index, child);
        }
        place(timer, dueNs, index);
    }

    private int soonestChild(int index) {
        int first = ARITY * index + 1;
        int soonest = first;
        for (int child = first + 1; child < Math.min(first + ARITY, size); child++) {
            soonest = dueTimesNs[child] < dueTimesNs[soonest] ? child : soonest;
        }
        return soonest;
    }

    /** Fills a hole, and returns the one that this leaves. */
    private int moveInto(int hole, int from) {
        place(timers[from], dueTimesNs[from], hole);
        return from;
    }

    private void place(Timer timer, long dueNs, int index) {
        timers[index] = timer;
        dueTimesNs[index] = dueNs;
        timer.heapIndex = index;
    }
}
