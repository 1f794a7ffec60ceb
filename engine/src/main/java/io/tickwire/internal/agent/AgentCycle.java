package io.tickwire.internal.agent;

import io.tickwire.CloseReason;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.connection.SessionTable;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Duty;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.jfr.CycleWatch;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Faults;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.thread.CommandQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.agrona.concurrent.AgentTerminationException;

/** The duty cycle: read the sockets, take the application's commands and messages, fire timers, send. */
public final class AgentCycle implements Duty {
    private static final int RECEIVE_BUDGET = 128;
    private static final int COMMAND_BUDGET = 128;

    /** If the sockets were empty this recently, one read will do, and a second would only delay the answer. */
    private static final long FRESH_NS = 10 * Time.MICROSECOND_NS;

    /** Under a flood the sockets are never empty, yet silent peers must still time out. */
    private static final long MAX_READ_LAG_NS = Time.SECOND_NS;

    private static final long MAX_SLEEP_NS = 10 * Time.SECOND_NS;
    /** A closing endpoint waits this many times for a sender that was descheduled in the middle of a send. */
    private static final int SHUTDOWN_WAITS = 5_000;

    /** The wires and the other services, in the order in which they are offered a datagram. */
    private final List<Service> services = new ArrayList<>();

    public final Dozes dozes = new Dozes();

    private final Network network;
    private final SessionTable table;
    private final SessionContext context;
    private final CommandQueue commands;
    private final boolean spinning;

    private final Faults faults;
    private final Runnable onFinished;
    private final CycleWatch watch = new CycleWatch();
    private final Overload overload = new Overload();

    /**
     * The datagrams read in this cycle, and the time that took. Handlers may run before the sending half, so the halves
     * are timed apart.
     */
    private int readCount;

    private long readingNs;
    private long emptyAtNs;
    private long behindSinceNs = Time.NEVER;
    private boolean unread;

    private boolean closed;
    private boolean quiet;
    private volatile boolean finished;

    public AgentCycle(Network network, SessionTable table, boolean spinning, Runnable onFinished) {
        this.onFinished = onFinished;
        this.network = network;

        this.table = table;
        this.context = table.context();
        this.commands = context.queues.commands;
        this.spinning = spinning;
        faults = context.queues.faults;
    }

    /** Only the agent may call, or the thread that has yet to start it. */
    public void add(Service service) {
        services.add(service);
    }

    /** Passes a datagram of the listening port to the service that knows its first bytes. */
    public void route(Datagram datagram) {
        long nowNs = context.timeOf(datagram);
        for (int i = 0; i < services.size(); i++) {
            if (services.get(i).onDatagram(datagram, nowNs)) {
                return;
            }
        }
        context.counters.increment(Count.DROPPED_UNKNOWN_FORMAT);
    }

    /** Wraps a socket's receiver: it gets engine time, and a bug in it costs one datagram. */
    public Receiver guard(Receiver receiver) {
        return datagram -> {
            datagram.arrivalNs = context.clock.fromHostNs(datagram.arrivalNs);
            try {
                receiver.onDatagram(datagram);
            } catch (RuntimeException bug) {
                faults.onBug(bug);
            }
        };
    }

    @Override
    public int doWork() {
        if (faults.fatal() != null) {
            throw new AgentTerminationException();
        }
        return receive() + send();
    }

    /** The first half of a cycle. */
    public int receive() {
        if (closed) {
            return 0;
        }
        long nowNs = context.clock.nowNs();
        context.receiveStartNs = nowNs;
        context.scheduler.noticeAbsence(nowNs);
        int budget = nowNs - emptyAtNs < FRESH_NS && nowNs != emptyAtNs ? 1 : RECEIVE_BUDGET;
        watch.begin();
        int received = readSockets(budget);
        watch.end("receive", received);
        readCount = received;
        dozes.onReceived(received);
        readingNs = received <= 1 ? 0 : context.clock.nowNs() - nowNs;
        unread = received >= RECEIVE_BUDGET;
        emptyAtNs = received == 0 ? nowNs : 0;
        behindSinceNs = received < budget ? Time.NEVER : Math.min(behindSinceNs, nowNs);
        overload.onRead(nowNs, unread);
        if (received < budget || nowNs - behindSinceNs >= MAX_READ_LAG_NS) {
            context.readUpToNs = nowNs;
        }
        return received;
    }

    private int readSockets(int budget) {
        context.queues.wakeups.hold();
        try {
            return network.receive(budget);
        } finally {
            context.queues.wakeups.release();
        }
    }

    /** The second half of a cycle. */
    public int send() {
        if (closed) {
            return 0;
        }
        watch.begin();
        long startNs = context.clock.nowNs();
        int work = runCommands(COMMAND_BUDGET);
        long nowNs = work == 0 ? startNs : context.clock.nowNs();
        work += context.queues.sending.read(nowNs);
        work += context.scheduler.doWork(nowNs, overload.isOn());
        for (int i = 0; i < services.size(); i++) {
            try {
                work += services.get(i).doWork(nowNs);
            } catch (RuntimeException bug) {
                faults.onBug(bug);
            }
        }
        network.flush();
        watch.end("send", work);
        if (work + readCount > 0 || unread) {
            long endNs = context.clock.nowNs();
            context.counters.cycles.recordNsAsSeconds(readingNs + endNs - startNs, 1);
            readCount = 0;
            readingNs = 0;
            if (unread) {
                overload.onCycleEnd(endNs);
            }
        }
        return work;
    }

    /** Has {@link #send} use its full budget even under overload, until the next read. */
    public void insistOnSending() {
        overload.waive();
    }

    private int runCommands(int budget) {
        int count = 0;
        for (Runnable command = commands.nextCommand(); command != null; command = commands.nextCommand()) {
            try {
                command.run();
            } catch (RuntimeException bug) {
                faults.onBug(bug);
            }
            if (++count == budget) {
                break;
            }
        }
        return count;
    }

    /** Tells whether the last cycle left datagrams in the sockets. */
    public boolean hasUnread() {
        return unread;
    }

    /** Tells whether the last cycle left something to send before the next read. */
    public boolean hasUnsent() {
        return !closed && !overload.isOn() && (context.scheduler.hasReadyTasks() || commands.hasCommands());
    }

    @Override
    public long nextWorkInNs() {
        if (closed) {
            return MAX_SLEEP_NS;
        }
        if (unread || commands.hasCommands() || faults.fatal() != null) {
            return 0;
        }
        long dueNs = context.scheduler.nextWorkNs();
        for (int i = 0; i < services.size(); i++) {
            dueNs = Math.min(dueNs, services.get(i).nextWorkNs());
        }
        long waitNs = Math.min(MAX_SLEEP_NS, context.queues.sending.nextReadInNs());
        return Math.max(0, Math.min(waitNs, dueNs - context.clock.nowNs()));
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The yield is only a hint, and nothing depends on it.
    public void idle() {
        if (spinning) {
            Thread.onSpinWait();
            return;
        }
        long nowNs = context.clock.nowNs();
        if (nowNs < context.awakeUntilNs) {
            Thread.yield(); // The game's thread may be waiting for this processor.
        } else {
            sleep(
                    MAX_SLEEP_NS,
                    dozes.lengthNs(context.counters.get(Count.DATAGRAMS_SENT).get(), nowNs));
        }
    }

    /** Sleeps until there may be work, or for {@code timeoutNs}. */
    public void sleep(long timeoutNs) {
        sleep(timeoutNs, 0);
    }

    private void sleep(long timeoutNs, long dozeNs) {
        commands.setAsleep(true);
        long waitNs = Math.min(timeoutNs, nextWorkInNs());
        if (waitNs > 0 && !closed) {
            network.await(waitNs, dozeNs);
        }
        commands.setAsleep(false);
    }

    @Override
    public void wake() {
        network.wake();
    }

    /** Ends every connection. If this fails for want of heap, it can be called again. */
    @Override
    public void onClose() {
        if (finished) {
            return;
        }
        Throwable fatal = faults.fatal();
        commands.shut();
        runCommands(Integer.MAX_VALUE);
        if (fatal == null && !closed) {
            table.flushAll();
            insistOnSending();
            send();
        }
        closed = true;
        unread = false;
        if (fatal != null) {
            faults.logFatal();
        }
        table.abortAll(
                fatal == null
                        ? new CloseReason(CloseReason.Cause.CLOSED, "the endpoint closed", false)
                        : new CloseReason(CloseReason.Cause.INTERNAL_ERROR, "the endpoint failed: " + fatal, false));
        network.flush();
        int waits = 0;
        for (; !table.tellEnds(fatal != null || waits == SHUTDOWN_WAITS); waits++) {
            LockSupport.parkNanos(Time.MILLISECOND_NS);
        }
        while (!services.isEmpty()) {
            CloseHelper.close(faults::onBug, services.remove(0)::close);
        }
        network.close();
        quiet = fatal == null && waits < SHUTDOWN_WAITS;
        finish();
    }

    /** Tells whether it closed in good order, so that no thread can still be inside a send. */
    public boolean isQuiet() {
        return finished && quiet;
    }

    /** Says that no more events will come, even if {@link #onClose} did not get through. */
    @Override
    public void finish() {
        finished = true;
        onFinished.run();
    }

    public boolean isFinished() {
        return finished;
    }

    @Override
    public String roleName() {
        return "tickwire-agent";
    }
}
