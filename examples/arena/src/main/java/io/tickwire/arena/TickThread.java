package io.tickwire.arena;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Runs a tick sixty times a second, until it is interrupted or the tick throws. */
public final class TickThread extends Thread {
    private final Runnable tick;
    private volatile long lastTickNs = System.nanoTime();

    public TickThread(String name, Runnable tick) {
        super(name);
        this.tick = tick;
        // A tick that hangs must not keep the process from ending.
        setDaemon(true);
    }

    @Override
    public void run() {
        long periodNs = Arena.TICK.toNanos();
        long dueNs = System.nanoTime();
        while (!isInterrupted()) {
            long waitNs = dueNs - System.nanoTime();
            if (waitNs > 0) {
                LockSupport.parkNanos(waitNs);
            } else {
                tick.run();
                lastTickNs = System.nanoTime();
                // Counting from when the tick was due keeps time. Ticks that a stall swallowed whole are skipped.
                dueNs += (1 + -waitNs / periodNs) * periodNs;
            }
        }
    }

    public boolean hasTickedWithin(Duration time) {
        return System.nanoTime() - lastTickNs < time.toNanos();
    }
}
