package io.tickwire.internal.events;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps pollers asleep until the agent has read a batch of datagrams. One that is woken by the first message is done
 * and asleep again before the second, and each waking costs more than a message does.
 */
public final class HeldWakeups {
    private final List<Runnable> owed = new ArrayList<>();

    /** A thread can find itself here only by its own write, so this needs no fence. */
    private @Nullable Thread holder;

    /** Only the agent may call, and it must {@link #release} before it does anything else. */
    public void hold() {
        holder = Thread.currentThread();
    }

    public void release() {
        holder = null;
        for (int i = owed.size() - 1; i >= 0; i--) {
            owed.remove(i).run();
        }
    }

    /** Any thread may call. */
    void wake(Runnable wakePoller) {
        if (holder != Thread.currentThread()) {
            wakePoller.run();
        } else if (!owed.contains(wakePoller)) {
            owed.add(wakePoller);
        }
    }
}
