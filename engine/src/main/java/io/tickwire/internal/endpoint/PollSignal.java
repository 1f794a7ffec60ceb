package io.tickwire.internal.endpoint;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Wakes the thread that waits in a poll, wherever it sleeps. A signal costs one flag while nobody waits. */
final class PollSignal {
    private final Runnable wakeNetwork;
    private volatile boolean raised;
    private volatile boolean inNetwork;
    private volatile @Nullable Thread waiter;

    PollSignal(Runnable wakeNetwork) {
        this.wakeNetwork = wakeNetwork;
    }

    /** Any thread may call, after it has posted an event. */
    void raise() {
        if (raised) {
            return;
        }
        raised = true;
        Thread thread = waiter;
        if (thread != null && inNetwork) {
            wakeNetwork.run();
        } else if (thread != null) {
            LockSupport.unpark(thread);
        }
    }

    boolean isRaised() {
        return raised;
    }

    /** The poller calls this before it looks for events. */
    void reset() {
        if (raised) {
            raised = false;
        }
    }

    /** Announces a sleep, and tells whether to go ahead with it. */
    boolean beginWait(boolean sleepsInNetwork) {
        inNetwork = sleepsInNetwork;
        waiter = Thread.currentThread();
        return !raised;
    }

    void endWait() {
        waiter = null;
    }
}
