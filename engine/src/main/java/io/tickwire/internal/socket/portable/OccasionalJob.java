package io.tickwire.internal.socket.portable;

import static io.tickwire.internal.support.Time.SECOND_NS;

import java.util.concurrent.Executor;

/** A system query that is too slow for the agent. It runs on another thread, at most once a second. */
final class OccasionalJob {
    private final Executor executor;
    private final Runnable job;
    private long dueNs = System.nanoTime();
    private volatile boolean running;

    OccasionalJob(Executor executor, Runnable body) {
        this.executor = executor;
        job = () -> {
            try {
                body.run();
            } finally {
                running = false;
            }
        };
    }

    /** Returns false if it is too soon. */
    boolean tryStart(long nowNs) {
        if (nowNs - dueNs < 0 || running) {
            return false;
        }
        dueNs = nowNs + SECOND_NS;
        running = true;
        executor.execute(job);
        return true;
    }
}
