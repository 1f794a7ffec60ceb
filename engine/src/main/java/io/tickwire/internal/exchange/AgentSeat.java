package io.tickwire.internal.exchange;

import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Held by whichever thread runs the agent of an endpoint that has no thread of its own. */
public final class AgentSeat {
    private final AtomicBoolean taken = new AtomicBoolean();

    /** Only a hint, so it needs no fence: safety rests on {@link #taken}. */
    private @Nullable Thread regular;

    public boolean tryTake() {
        return taken.compareAndSet(false, true);
    }

    /** Notes that the calling thread is the one that polls. */
    public void setRegular() {
        Thread current = Thread.currentThread();
        if (regular != current) {
            regular = current;
        }
    }

    /** Takes the seat between two polls. Other threads are refused, since a poll that finds it taken does nothing. */
    boolean tryTakeAsRegular() {
        return regular == Thread.currentThread() && tryTake();
    }

    public void leave() {
        taken.lazySet(false);
    }
}
