package io.tickwire.internal.endpoint;

import io.tickwire.internal.agent.AgentCycle;
import io.tickwire.internal.crossing.AgentLock;
import io.tickwire.internal.crossing.EndpointQueues;
import io.tickwire.internal.crossing.Faults;
import io.tickwire.internal.support.Time;
import java.util.concurrent.locks.LockSupport;

/** Runs an agent that has no thread on its caller's. A call does nothing while another thread is in the agent. */
final class InlineAgent {
    /** Bounds the cycles in one call, so that a flood cannot keep the game loop here. */
    static final int MAX_CYCLES = 64;

    final AgentLock lock;
    private final AgentCycle agent;
    private final Faults faults;
    private volatile boolean closing;

    InlineAgent(AgentCycle agent, EndpointQueues queues) {
        this.agent = agent;
        lock = queues.agentLock();
        faults = queues.faults;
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
            lock.leave();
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
            lock.leave();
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
            lock.leave();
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
            lock.leave();
        }
    }

    boolean isClosing() {
        return closing;
    }

    private boolean enter() {
        return !closing && faults.fatal() == null && lock.tryTake();
    }

    /** Shuts the agent down, once no other thread is in it. */
    void close() {
        closing = true;
        while (!agent.isFinished()) {
            if (lock.tryTake()) {
                try {
                    agent.onClose();
                } finally {
                    lock.leave();
                }
            } else {
                agent.wake();
                LockSupport.parkNanos(Time.MICROSECOND_NS);
            }
        }
    }
}
