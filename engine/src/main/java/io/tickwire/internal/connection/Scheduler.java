package io.tickwire.internal.connection;

import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.path.Pacer;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.support.Absence;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Faults;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.support.TimerHeap;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/**
 * Runs the tasks that have work, so that a cycle costs nothing for those that have none. Bulk goes last. Under the
 * uplink's pace, data waits in line for a turn, and all else goes at once.
 */
public final class Scheduler {
    /** The datagrams that one task may send before the next has its turn. */
    private static final int TURN_DATAGRAMS = 64;

    private static final int CYCLE_DATAGRAMS = 256;

    /** What an agent that is behind with its reading sends in a cycle. */
    private static final int OVERLOADED_CYCLE_DATAGRAMS = 32;

    /** A game message that comes in during the bulk step waits for at most this many datagrams. */
    private static final int CYCLE_BULK_DATAGRAMS = 44;

    /** Games that fill the uplink leave bulk data one turn in this many, so that players can still join. */
    private static final int GAME_TURNS_PER_BULK = 16;

    final Uplink uplink;
    final Absence absence = new Absence();

    private final TimerHeap<ScheduledTask> timers = new TimerHeap<>();
    private final ShuffledQueue ready = new ShuffledQueue();
    private final ArrayDeque<ScheduledTask> gameLine = new ArrayDeque<>();
    private final BulkLine bulkLine = new BulkLine();
    private long gameWaitingSinceNs = Time.NEVER;
    private long turnNs;
    /** When the last of the ready tasks was run. */
    private long batchNs;

    private int gameTurns;
    private final EngineClock clock;
    private final Faults faults;
    private final BooleanSupplier bulkMustYield;

    /** Makes a scheduler whose bulk step ends early when {@code bulkMustYield} says that game messages wait. */
    public Scheduler(EngineClock clock, BooleanSupplier bulkMustYield, Faults faults, Uplink uplink) {
        this.uplink = uplink;
        this.clock = clock;
        this.bulkMustYield = bulkMustYield;
        this.faults = faults;
    }

    public void runSoon(ScheduledTask task) {
        ready.add(task);
    }

    /** Runs a task that has game messages to send, as soon as the uplink has room. */
    public void runForGame(ScheduledTask task) {
        if (!uplink.isLimited()) {
            runSoon(task);
        } else if (!task.inGameLine) {
            task.inGameLine = gameLine.add(task);
        }
    }

    public void runForBulk(ScheduledTask task, boolean download, long nowNs) {
        bulkLine.add(task, download, nowNs);
    }

    /** Returns when the last task was run. */
    long turnNs() {
        return turnNs;
    }

    /** Must come before anything moves a timer, in each half of a cycle. */
    public void noticeAbsence(long nowNs) {
        absence.onRun(timers.nextDueNs(), nowNs);
    }

    /** Replaces the task's timer. */
    public void runAt(ScheduledTask task, long dueNs) {
        if (dueNs != task.dueNs()) {
            timers.set(task, dueNs);
        }
    }

    /** Tells a task that sends bulk to stop after the datagram in hand. */
    public boolean mustBulkYield() {
        return bulkMustYield.getAsBoolean();
    }

    public boolean hasReadyTasks() {
        return Math.min(nextBatchNs(), nextTurnNs()) <= turnNs;
    }

    private long nextBatchNs() {
        return ready.isEmpty() ? Time.NEVER : ready.isMidBatch() ? 0 : batchNs + uplink.batchGapNs();
    }

    private long nextTurnNs() {
        return gameLine.isEmpty() && bulkLine.isEmpty()
                ? Time.NEVER
                : uplink.freeNs(gameLine.isEmpty() && (uplink.isBulkLimited() || !bulkLine.isScoutWaiting()));
    }

    public long nextWorkNs() {
        return Math.min(nextBatchNs(), Math.min(timers.nextDueNs(), nextTurnNs()));
    }

    /**
     * Fires timers and runs tasks within the cycle's budget, a small one if {@code overloaded}. Returns the work done.
     */
    public int doWork(long nowNs, boolean overloaded) {
        noticeAbsence(nowNs);

        while (timers.nextDueNs() <= nowNs) {
            runSoon(timers.removeFirst());
        }
        turnNs = nowNs;
        // Data that waited keeps its turns over a late wake-up.
        uplink.forfeitUntil(nowNs - (nextTurnNs() == Time.NEVER ? Time.MILLISECOND_NS : Pacer.MAX_LATENESS_NS));
        int limit = overloaded ? OVERLOADED_CYCLE_DATAGRAMS : CYCLE_DATAGRAMS;
        int work = 0;
        while (work < limit && nextBatchNs() <= nowNs) {
            ScheduledTask task = ready.remove();
            batchNs = nowNs;
            turnNs = work == 0 ? nowNs : clock.nowNs();
            work += run(task, gameLine.isEmpty() || !uplink.isLimited() ? budget(false, TURN_DATAGRAMS) : 0, false);
        }
        while (work < limit && !gameLine.isEmpty() && budget(false, 1) > 0) {
            ScheduledTask task = gameLine.remove();
            task.inGameLine = false;
            turnNs = clock.nowNs();
            work += run(task, 1, false);
            if (++gameTurns % GAME_TURNS_PER_BULK == 0 && !bulkLine.isEmpty() && uplink.isFull(nowNs)) {
                work += run(bulkLine.take(false, turnNs).task, 1, true);
            }
        }
        gameWaitingSinceNs = gameLine.isEmpty() ? Time.NEVER : Math.min(gameWaitingSinceNs, nowNs);
        uplink.onGameWaiting(gameWaitingSinceNs, nowNs);
        return work + sendBulk();
    }

    private int sendBulk() {
        int sent = 0;
        while (sent < CYCLE_BULK_DATAGRAMS
                && gameLine.isEmpty()
                && nextTurnNs() <= turnNs
                && (sent == 0 || !mustBulkYield())) {
            BulkLine.Entry entry = bulkLine.take(uplink.freeNs(true) > turnNs, turnNs);
            turnNs = clock.nowNs();
            // While game traffic is behind, bulk gets one datagram a cycle: slowed, but not starved.
            int datagrams = run(
                    entry.task,
                    budget(
                            uplink.isBulkLimited() || !bulkLine.isScout(entry),
                            !ready.isEmpty() ? 1 : CYCLE_BULK_DATAGRAMS - sent),
                    true);
            entry.sentDatagrams += datagrams;
            sent += datagrams;
            if (!ready.isEmpty()) {
                break;
            }
        }
        return sent;
    }

    /** Returns how many datagrams of data the uplink takes now, up to a limit. */
    private int budget(boolean asBulk, int most) {
        if (!asBulk && !uplink.isLimited()) {
            return most;
        }
        return (int) Math.max(
                0, Math.min(most, Math.ceil(uplink.dueBytes(asBulk, turnNs) / PathMtu.ETHERNET_DATAGRAM_BYTES)));
    }

    private int run(ScheduledTask task, int budget, boolean bulkAllowed) {
        long nowNs = turnNs;
        uplink.beginTurn(bulkAllowed ? Uplink.Place.OTHER : task.place);
        try {
            return Math.max(1, task.run(nowNs, budget, bulkAllowed));
        } catch (RuntimeException bug) {
            task.abort(faults.onConnectionBug(bug), nowNs);
            return 1;
        }
    }
}
