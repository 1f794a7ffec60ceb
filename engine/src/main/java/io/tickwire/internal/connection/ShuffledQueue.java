package io.tickwire.internal.connection;

import io.tickwire.internal.congestion.Uplink.Place;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.SplittableRandom;

/**
 * Tasks that have work. Those that come together are served in a random order, which shares a shortfall among them and
 * shows whether loss depends on the place in a tick.
 */
final class ShuffledQueue {
    private final ArrayList<ScheduledTask> arrivals = new ArrayList<>();
    private final ArrayDeque<ScheduledTask> batch = new ArrayDeque<>();
    private final SplittableRandom random = new SplittableRandom(0);

    void add(ScheduledTask task) {
        task.ready = task.ready || arrivals.add(task);
    }

    boolean isEmpty() {
        return batch.isEmpty() && arrivals.isEmpty();
    }

    /** Tells whether some of the last batch have yet to be taken. */
    boolean isMidBatch() {
        return !batch.isEmpty();
    }

    ScheduledTask remove() {
        int count = batch.isEmpty() ? arrivals.size() : 0;
        int quarter = (count + 2) / 4;
        for (int left = count; left > 0; left--) {
            Collections.swap(arrivals, random.nextInt(left), left - 1);
            ScheduledTask task = arrivals.remove(left - 1);
            if (!task.inGameLine) {
                task.place = left > count - quarter ? Place.HEAD : left <= quarter ? Place.TAIL : Place.MIDDLE;
            }
            batch.add(task);
        }
        ScheduledTask task = batch.remove();
        task.ready = false;
        return task;
    }
}
