package io.tickwire.internal.thread;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * How other threads reach the agent: a queue of commands, and a wake-up that costs nothing while the agent is awake.
 */
public final class CommandQueue {
    private static final int CHUNK_SIZE = 1024;
    private static final int SHUT = Integer.MIN_VALUE;

    // Bounded by its users: a connection or a handshake has at most a few commands here at a time.
    private final MpscUnboundedAtomicArrayQueue<Runnable> commands = new MpscUnboundedAtomicArrayQueue<>(CHUNK_SIZE);

    /** The threads inside {@link #submit}, with the sign bit set once the queue is shut. */
    private final AtomicInteger entering = new AtomicInteger();

    private final AtomicBoolean asleep = new AtomicBoolean();
    private final Runnable wakeAgent;

    private final boolean announcesSleep;

    /** Makes a queue. A simulated agent sleeps without announcing it, and so is woken every time. */
    public CommandQueue(Runnable wakeAgent, boolean announcesSleep) {
        this.announcesSleep = announcesSleep;
        this.wakeAgent = wakeAgent;
    }

    /** Queues a command and tells whether it will run. */
    public boolean submit(Runnable command) {
        boolean open = entering.incrementAndGet() > 0;
        if (open) {
            commands.add(command);
        }
        entering.decrementAndGet();
        wake();
        return open;
    }

    /** Wakes the agent. The caller has published its work with a full fence, or the agent could miss both. */
    public void wake() {
        if (!announcesSleep || (asleep.get() && asleep.compareAndSet(true, false))) {
            wakeAgent.run();
        }
    }

    /** The agent sets this, then looks for work once more, then sleeps. */
    public void setAsleep(boolean isAsleep) {
        asleep.set(isAsleep);
    }

    public boolean hasCommands() {
        return !commands.isEmpty();
    }

    public @Nullable Runnable nextCommand() {
        return commands.poll();
    }

    /** Refuses further commands, and waits for those that are being queued. */
    public void shut() {
        entering.getAndUpdate(count -> count | SHUT);
        while (entering.get() != SHUT) {
            Thread.onSpinWait();
        }
    }
}
