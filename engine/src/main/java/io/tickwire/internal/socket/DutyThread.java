package io.tickwire.internal.socket;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;

import io.tickwire.internal.host.Duty;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.support.Log;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.AgentRunner;
import org.agrona.concurrent.AgentTerminationException;
import org.agrona.concurrent.IdleStrategy;

/**
 * Runs a duty on a daemon thread. The thread ends itself when asked, because {@link AgentRunner#close()} interrupts it,
 * which would close any file channel in use, and cannot be called from the thread itself.
 */
final class DutyThread implements Host.Runner, IdleStrategy {
    private final Duty duty;
    private final Log log;
    private final Thread thread;
    private volatile boolean stopping;

    DutyThread(Duty duty, Log log) {
        this.duty = duty;
        this.log = log;
        thread = daemon(duty.roleName(), new AgentRunner(this, this::onError, null, duty));
        thread.start();
    }

    static Thread daemon(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public void idle(int workCount) {
        if (stopping) {
            throw new AgentTerminationException();
        }
        if (workCount <= 0) {
            idle();
        }
    }

    @Override
    public void idle() {
        duty.idle();
    }

    @Override
    public void reset() {}

    @Override
    public void close() {
        stopping = true;
        duty.wake();
        boolean interrupted = false;
        while (thread.isAlive() && !thread.equals(Thread.currentThread())) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void onError(Throwable error) {
        if (error instanceof AgentTerminationException) {
            return;
        }
        log.warn("a duty cycle failed", error);
        if (stopping) {
            thread.interrupt(); // A cycle that always throws never reaches idle(); this ends the runner's loop.
        } else {
            LockSupport.parkNanos(MILLISECOND_NS);
        }
    }
}
