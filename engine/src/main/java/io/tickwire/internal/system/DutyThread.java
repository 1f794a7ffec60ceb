package io.tickwire.internal.system;

import io.tickwire.internal.host.Duty;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.thread.Daemons;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.agrona.concurrent.AgentTerminationException;

/**
 * Runs a duty on a daemon thread. Agrona's runner would not do: it interrupts the thread to close it, which closes any
 * file channel in use, and an {@link Error} ends it without a word to the duty.
 */
final class DutyThread implements Host.Runner {
    /** A duty that died of a full heap needs some of it to close, and gets a minute for it to come back. */
    private static final int CLOSE_ATTEMPTS = 600;

    private static final long CLOSE_RETRY_NS = 100 * Time.MILLISECOND_NS;

    private final Duty duty;
    private final Consumer<Throwable> onDeath;
    private final Thread thread;
    private volatile boolean stopping;

    DutyThread(Duty duty, Consumer<Throwable> onDeath) {
        this.duty = duty;
        this.onDeath = onDeath;
        thread = Daemons.thread(duty.roleName(), this::run);
        thread.start();
    }

    private void run() {
        try {
            duty.onStart();
            while (!stopping) {
                if (duty.doWork() <= 0 && !stopping) {
                    Thread.interrupted(); // A stray interrupt would end every sleep at once, and the thread would spin.
                    duty.idle();
                }
            }
        } catch (AgentTerminationException finished) {
            stopping = true;
        } catch (Throwable cause) {
            onDeath.accept(cause);
        }
        for (int attempt = 0; attempt < CLOSE_ATTEMPTS && !tryClose(); attempt++) {
            LockSupport.parkNanos(CLOSE_RETRY_NS);
        }
        duty.finish();
    }

    /** Returns false if another attempt may do better. */
    private boolean tryClose() {
        try {
            duty.onClose();
            return true;
        } catch (Throwable cause) {
            onDeath.accept(cause);
            return !(cause instanceof OutOfMemoryError);
        }
    }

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
}
