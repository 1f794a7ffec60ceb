package io.tickwire.internal.connection;

import io.tickwire.internal.support.Time;
import java.util.ArrayList;

/** Tasks by due time, in a binary heap that each knows its place in. Unlike a timer wheel, it knows the next one. */
final class TimerHeap {
    private final ArrayList<Task> heap = new ArrayList<>();

    long nextDueNs() {
        return heap.isEmpty() ? Time.NEVER : heap.get(0).dueNs;
    }

    Task removeFirst() {
        Task first = heap.get(0);
        set(first, Time.NEVER);
        return first;
    }

    /** Sets a task's one timer; {@link Time#NEVER} or later cancels it. */
    void set(Task task, long dueNs) {
        int index = task.heapIndex;
        task.dueNs = dueNs;
        if (dueNs < Time.NEVER) {
            if (index < 0) {
                index = heap.size();
                heap.add(task);
            }
            sift(task, index);
        } else if (index >= 0) {
            task.heapIndex = -1;
            Task last = heap.remove(heap.size() - 1);
            if (last != task) {
                sift(last, index);
            }
        }
    }

    private void sift(Task task, int start) {
        int index = start;
        while (index > 0 && heap.get((index - 1) / 2).dueNs > task.dueNs) {
            place(heap.get((index - 1) / 2), index);
            index = (index - 1) / 2;
        }
        for (int child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).dueNs < heap.get(child).dueNs) {
                child++;
            }
            if (heap.get(child).dueNs >= task.dueNs) {
                break;
            }
            place(heap.get(child), index);
            index = child;
        }
        place(task, index);
    }

    private void place(Task task, int index) {
        heap.set(index, task);
        task.heapIndex = index;
    }
}
