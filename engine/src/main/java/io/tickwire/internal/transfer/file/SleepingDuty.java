package io.tickwire.internal.transfer.file;

import io.tickwire.internal.host.Duty;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A duty that sleeps until its next deadline or until it is woken. */
public abstract class SleepingDuty implements Duty {
    private volatile boolean woken;
    private volatile @Nullable Thread sleeper;
    private Runnable alarm = () -> LockSupport.unpark(sleeper);

    /** Does a bounded amount of work, and returns how much. */
    protected abstract int work();

    /** Returns the time until {@link #work()} is needed even if nobody calls {@link #wake()}. */
    protected abstract long dueInNs();

    @Override
    public final int doWork() {
        woken = false;
        return work();
    }

    @Override
    public final long nextWorkInNs() {
        return woken ? 0 : dueInNs();
    }

    @Override
    public final void idle() {
        sleeper = Thread.currentThread();
        LockSupport.parkNanos(nextWorkInNs());
        sleeper = null;
    }

    @Override
    public final void wake() {
        if (!woken) {
            woken = true;
            alarm.run();
        }
    }

    @Override
    public final void wakeBy(Runnable hostAlarm) {
        alarm = hostAlarm;
    }
}
