package io.tickwire.internal.support;

import java.util.ArrayList;

/** Timers by due time, in a binary heap that each knows its place in. Unlike a timer wheel, it knows the next one. */
public final class TimerHeap<T extends TimerHeap.Timer> {
    /** Something with one due time, in at most one heap. */
    public abstract static class Timer {
        private long dueNs = Time.NEVER;
        private int heapIndex = -1;

        public final long dueNs() {
            return dueNs;
        }
    }

    private final ArrayList<Timer> heap = new ArrayList<>();

    public long nextDueNs() {
        return heap.isEmpty() ? Time.NEVER : heap.get(0).dueNs;
    }

    @SuppressWarnings("unchecked") // Only set() adds to the heap.
    public T removeFirst() {
        T first = (T) heap.get(0);
        set(first, Time.NEVER);
        return first;
    }

    /** Sets a timer; {@link Time#NEVER} or later cancels it. */
    public void set(T owner, long dueNs) {
        Timer timer = owner;
        int index = timer.heapIndex;
        timer.dueNs = dueNs;
        if (dueNs < Time.NEVER) {
            if (index < 0) {
                index = heap.size();
                heap.add(timer);
            }
            sift(timer, index);
        } else if (index >= 0) {
            timer.heapIndex = -1;
            Timer last = heap.remove(heap.size() - 1);
            if (last != timer) {
                sift(last, index);
            }
        }
    }

    private void sift(Timer timer, int start) {
        int index = start;
        while (index > 0 && heap.get((index - 1) / 2).dueNs > timer.dueNs) {
            place(heap.get((index - 1) / 2), index);
            index = (index - 1) / 2;
        }
        for (int child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).dueNs < heap.get(child).dueNs) {
                child++;
            }
            if (heap.get(child).dueNs >= timer.dueNs) {
                break;
            }
            place(heap.get(child), index);
            index = child;
        }
        place(timer, index);
    }

    private void place(Timer timer, int index) {
        heap.set(index, timer);
        timer.heapIndex = index;
    }
}
