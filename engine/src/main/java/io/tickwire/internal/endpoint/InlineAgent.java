package io.tickwire.internal.endpoint;

import io.tickwire.internal.agent.AgentCycle;
import io.tickwire.internal.support.Faults;
import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs an agent that has no thread on its caller's. A call does nothing while another thread is in the agent. */
final class InlineAgent {
    /** Bounds the cycles in one call, so that a flood cannot keep the game loop here. */
    static final int MAX_CYCLES = 64;

    /** Set by whichever thread is in the agent. */
    private final AtomicBoolean taken = new AtomicBoolean();

    private final AgentCycle agent;
    private final Faults faults;
    private volatile boolean closing;
    /** Only a hint, so it needs no fence: safety rests on {@link #taken}. */
    private @Nullable Thread pollingThread;

    InlineAgent(AgentCycle agent, Faults faults) {
        this.agent = agent;
        this.faults = faults;
    }

    /** Reads the sockets, and tells whether datagrams are left in them. */
    boolean receive() {
        if (!enter()) {
            return false;
        }
        try {
            agent.receive();
            return agent.hasUnread();
        } catch (RuntimeException | Error e) {
            faults.onFatal(e);
            throw e;
        } finally {
            taken.lazySet(false);
        }
    }

    /** Sends what may go now. With {@code insist}, it does so even if an overloaded agent would rather read. */
    void send(boolean insist) {
        if (!enter()) {
            return;
        }
        try {
            if (insist) {
                agent.insistOnSending();
            }
            int cycles = 0;
            do {
                agent.send();
            } while (agent.hasUnsent() && ++cycles < MAX_CYCLES);
        } catch (RuntimeException | Error e) {
            faults.onFatal(e);
            throw e;
        } finally {
            taken.lazySet(false);
        }
    }

    /** Sleeps on the network, unless {@code signal} is raised. Returns false if the agent cannot be entered. */
    boolean trySleep(PollSignal signal, long timeoutNs) {
        if (!enter()) {
            return false;
        }
        try {
            if (signal.beginWait(true)) {
                agent.sleep(timeoutNs);
            }
            return true;
        } finally {
            signal.endWait();
            taken.lazySet(false);
        }
    }

    /** Returns how soon the agent needs to run, or {@code unknownNs} if it cannot be entered. */
    long nextWorkInNs(long unknownNs) {
        if (!enter()) {
            return unknownNs;
        }
        try {
            return agent.nextWorkInNs();
        } finally {
            taken.lazySet(false);
        }
    }

    /** Notes that the calling thread is the one that polls the endpoint. */
    void setPollingThread() {
        pollingThread = Thread.currentThread();
    }

    boolean isPollingThread() {
        return pollingThread == Thread.currentThread();
    }

    boolean isClosing() {
        return closing;
    }

    private boolean enter() {
        return !closing && faults.fatal() == null && taken.compareAndSet(false, true);
    }

    /** Shuts the agent down, once no other thread is in it. */
    void close() {
        closing = true;
        while (!agent.isFinished()) {
            if (taken.compareAndSet(false, true)) {
                try {
                    agent.onClose();
                } finally {
                    taken.lazySet(false);
                }
            } else {
                agent.wake();
                LockSupport.parkNanos(Time.MICROSECOND_NS);
            }
        }
    }
}
