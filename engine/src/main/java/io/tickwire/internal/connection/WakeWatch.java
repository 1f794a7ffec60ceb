package io.tickwire.internal.connection;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tickwire.CloseReason;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.support.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * Notices that this endpoint was asleep or frozen, and finds out which peers still know it.
 *
 * <p>A freeze shows as a late check. A sleep may stop the monotonic clock, and then shows only on the wall clock. What
 * waited in the sockets proves nothing about the present, so once that is read, every peer that stays silent is probed.
 * If the absence outlasted a peer's idle timeout and it does not answer, it has given up.
 */
public final class WakeWatch implements Service {
    private static final long CHECK_PERIOD_NS = 250 * Time.MILLISECOND_NS;
    private static final long MIN_ABSENCE_NS = Time.SECOND_NS;
    private static final long MIN_CLOCK_STOP_NS = 100 * Time.MILLISECOND_NS;
    private static final long PROBE_PERIOD_NS = 100 * Time.MILLISECOND_NS;
    private static final long MIN_PATIENCE_NS = 500 * Time.MILLISECOND_NS;
    private static final int PATIENCE_RTTS = 3;

    private final SessionTable table;
    private final SessionContext context;
    private final LongSupplier epochMillis;
    private final List<Session> silent = new ArrayList<>();
    private long dueNs = Time.NEVER;
    private long checkedNs;
    private long checkedMs;
    private long absenceNs;
    /** When an absence was noticed, until the sockets have been read up to then. */
    private long wokeNs = Time.NEVER;
    /** A datagram heard after this time is new. An earlier one may have waited in a socket during the sleep. */
    private long freshAfterNs;

    public WakeWatch(SessionTable table, LongSupplier epochMillis) {
        this.table = table;
        this.context = table.context();
        this.epochMillis = epochMillis;
    }

    @Override
    public int doWork(long nowNs) {
        if (table.count() == 0) {
            dueNs = Time.NEVER;
            wokeNs = Time.NEVER;
            silent.clear();
        } else if (dueNs == Time.NEVER || nowNs >= dueNs) {
            readClocks(nowNs);
            if (context.readUpToNs >= wokeNs) {
                wokeNs = Time.NEVER;
                freshAfterNs = nowNs;
                silent.addAll(table.sessions());
            } else if (!silent.isEmpty()) {
                silent.removeIf(session -> !probe(session, nowNs));
            }
            long periodNs = silent.isEmpty() ? CHECK_PERIOD_NS : PROBE_PERIOD_NS;
            dueNs = nowNs + (wokeNs == Time.NEVER ? periodNs : Time.MILLISECOND_NS);
        }
        return 0;
    }

    private void readClocks(long nowNs) {
        long nowMs = epochMillis.getAsLong();
        long elapsedNs = Math.max(nowNs - checkedNs, MILLISECONDS.toNanos(nowMs - checkedMs));
        boolean clockStopped = dueNs != Time.NEVER && elapsedNs - (nowNs - checkedNs) >= MIN_CLOCK_STOP_NS;
        if (clockStopped) {
            table.sessions().forEach(session -> session.onClockStopped(nowNs));
        }
        if (clockStopped || (dueNs != Time.NEVER && elapsedNs >= MIN_ABSENCE_NS + CHECK_PERIOD_NS)) {
            absenceNs = elapsedNs - CHECK_PERIOD_NS;
            wokeNs = nowNs;
            silent.clear();
        }
        checkedNs = nowNs;
        checkedMs = nowMs;
    }

    /** Probes or ends a session, and tells whether it is still in doubt. */
    private boolean probe(Session session, long nowNs) {
        if (session.isEnded() || session.heardNs > freshAfterNs) {
            return false;
        }
        long patienceNs = Math.max(MIN_PATIENCE_NS, PROBE_PERIOD_NS + PATIENCE_RTTS * session.path.rtt.smoothedNs());
        if (context.readUpToNs - freshAfterNs < patienceNs) {
            session.probePeer(nowNs);
            context.scheduler.runSoon(session);
            return true;
        }
        if (absenceNs >= session.peerIdleTimeoutNs()) {
            String text = "no answer after this end was away for " + absenceNs / Time.MILLISECOND_NS + " ms";
            session.end(CloseReason.Cause.TIMED_OUT, text, nowNs);
        }
        return false;
    }

    @Override
    public long nextWorkNs() {
        return dueNs;
    }
}
