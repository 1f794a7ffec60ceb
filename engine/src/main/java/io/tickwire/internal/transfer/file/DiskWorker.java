package io.tickwire.internal.transfer.file;

import io.tickwire.internal.host.Host;
import io.tickwire.internal.support.Time;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** An executor that is a duty of the host, started with the first task. What is queued at its close still runs. */
public final class DiskWorker extends SleepingDuty implements Executor {
    private final Host host;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private volatile Host.@Nullable Runner runner;

    public DiskWorker(Host host) {
        this.host = host;
    }

    /** Only the protocol's thread calls. */
    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (runner == null) {
            runner = host.start(this);
        }
        wake();
    }

    @Override
    protected int work() {
        int count = 0;
        for (Runnable task; (task = tasks.poll()) != null; count++) {
            task.run();
        }
        return count;
    }

    @Override
    protected long dueInNs() {
        return tasks.isEmpty() ? Time.NEVER : 0;
    }

    @Override
    public void onClose() {
        work();
    }

    @Override
    public String roleName() {
        return "tickwire-disk";
    }

    public void close() {
        Host.Runner started = runner;
        if (started != null) {
            started.close();
        }
    }
}
