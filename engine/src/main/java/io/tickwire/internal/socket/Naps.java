package io.tickwire.internal.socket;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;

/**
 * Decides when to nap: to sleep for a fixed moment instead of waiting on the sockets. Under heavy traffic every
 * datagram would otherwise cost a wake-up, which takes more CPU than the datagram. Napping goes on only while each nap
 * gathers several datagrams. Once it has failed to, it is tried ever more rarely, so that a ping-pong is seldom
 * delayed.
 */
final class Naps {
    private static final int WORTHWHILE_DATAGRAMS = 3;
    private static final int MAX_CREDIT = 64;

    /** Traffic is heavy when this many datagrams come within the period. */
    private static final int HEAVY_DATAGRAMS = 32;

    private static final long HEAVY_PERIOD_NS = 2 * MILLISECOND_NS;
    private static final int MAX_TRIAL_SPACING = 256;
    private static final int SUCCESSFUL_RUN = 16;

    private int datagrams;
    private long periodStartNs;

    /**
     * A running balance: each nap adds the datagrams that it gathered, less the number that makes it worthwhile.
     * Napping stops while this is negative.
     */
    private int credit = -1;

    private int run;
    private int trialSpacing = 1;
    private int heavyPeriods;

    void onReceived(int count) {
        datagrams = Math.min(datagrams + count, MAX_CREDIT);
    }

    /** Is asked before each sleep. */
    boolean shouldNap(long nowNs) {
        if (credit >= 0) {
            return goOn(nowNs);
        }
        if (datagrams < HEAVY_DATAGRAMS) {
            return false;
        }
        boolean heavy = nowNs - periodStartNs < HEAVY_PERIOD_NS;
        startPeriod(nowNs);
        if (heavy && ++heavyPeriods >= trialSpacing) {
            heavyPeriods = 0;
            credit = 0;
            run = 0;
        }
        return credit >= 0;
    }

    private boolean goOn(long nowNs) {
        credit = Math.min(MAX_CREDIT, credit + datagrams - WORTHWHILE_DATAGRAMS);
        run = Math.min(run + 1, SUCCESSFUL_RUN);
        startPeriod(nowNs);
        if (credit < 0) {
            trialSpacing = run == SUCCESSFUL_RUN ? 1 : Math.min(2 * trialSpacing, MAX_TRIAL_SPACING);
        }
        return credit >= 0;
    }

    private void startPeriod(long nowNs) {
        datagrams = 0;
        periodStartNs = nowNs;
    }
}
