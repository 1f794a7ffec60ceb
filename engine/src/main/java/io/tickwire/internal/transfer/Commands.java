package io.tickwire.internal.transfer;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Carries work from any thread to the protocol's. Whatever it accepts is run, even if it is closed meanwhile. */
final class Commands {
    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final Runnable wake;
    private boolean closed;

    Commands(Runnable wake) {
        this.wake = wake;
    }

    /** Queues a command, and tells whether it will run. */
    boolean submit(Runnable command) {
        synchronized (this) {
            if (closed) {
                return false;
            }
            queue.add(command);
        }
        wake();
        return true;
    }

    /** Asks for a tick. */
    void wake() {
        wake.run();
    }

    int runAll() {
        int count = 0;
        for (Runnable command; (command = queue.poll()) != null; count++) {
            command.run();
        }
        return count;
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        runAll();
    }
}
