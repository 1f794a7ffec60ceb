package io.tickwire.internal.thread;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Makes the engine's threads, none of which keeps the JVM alive. */
public final class Daemons {
    private static final long IDLE_SECONDS = 10;

    private Daemons() {}

    public static Thread thread(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        return thread;
    }

    /** Returns one thread that starts with the first task and ends when idle. Callers bound what they queue. */
    public static ExecutorService onDemand(String name) {
        return new ThreadPoolExecutor(
                0,
                1,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> thread(name, task),
                new ThreadPoolExecutor.DiscardPolicy());
    }
}
