package io.tickwire.internal.agent;

import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Tells the agent for how long nobody needs it to read. A server that polls once a tick gains nothing from a wake-up
 * for each datagram, so between its polls the agent dozes, and takes what has gathered.
 *
 * <p>A doze is no longer than the time since the last poll or send, because whoever is in a hurry keeps that short. It
 * takes at most half of the time until the next poll is expected, so that poll misses nothing.
 */
public final class Dozes {
    /** Polls that are closer together than this are one visit of the application. */
    private static final long MIN_ABSENCE_NS = 4 * Time.MILLISECOND_NS;
    /** A doze that gathers fewer datagrams saves no wake-up. */
    private static final int MIN_DATAGRAMS = 2;
    /** The smallest socket buffer that Linux grants holds a few times this many. */
    private static final int MAX_DATAGRAMS = 64;

    private final AtomicInteger waitingPollers = new AtomicInteger();
    private volatile boolean polled;

    private long polledNs;
    private long absenceNs;
    private long nextVisitNs;
    private long visitNs;
    private long datagramsSinceVisit;
    private long datagramGapNs;
    private long sentCount;
    private long sentNs;

    /** Any thread may call. */
    public void onPoll() {
        if (!polled) {
            polled = true;
        }
    }

    /** Takes 1 when a poller starts to wait for events, and -1 when it stops. Any thread may call. */
    public void addWaiting(int pollers) {
        waitingPollers.addAndGet(pollers);
    }

    void onReceived(int datagrams) {
        datagramsSinceVisit += datagrams;
    }

    /** Is asked before each sleep, with the number of datagrams ever sent. Returns 0 if no doze is worth while. */
    long lengthNs(long datagramsSent, long nowNs) {
        if (polled || waitingPollers.get() > 0) {
            polled = false;
            notePoll(nowNs);
        }
        if (datagramsSent != sentCount) {
            sentCount = datagramsSent;
            sentNs = nowNs;
        }
        long lengthNs = Math.min(nowNs - Math.max(polledNs, sentNs), (nextVisitNs - nowNs) / 2);
        return lengthNs < MIN_DATAGRAMS * datagramGapNs ? 0 : Math.min(lengthNs, MAX_DATAGRAMS * datagramGapNs);
    }

    private void notePoll(long nowNs) {
        long awayNs = nowNs - polledNs;
        polledNs = nowNs;
        if (awayNs >= MIN_ABSENCE_NS) {
            nextVisitNs = nowNs + Math.min(awayNs, absenceNs);
            absenceNs = awayNs;
            datagramGapNs = Math.min(nowNs - visitNs, Time.SECOND_NS) / Math.max(1, datagramsSinceVisit);
            datagramsSinceVisit = 0;
            visitNs = nowNs;
        }
    }
}
