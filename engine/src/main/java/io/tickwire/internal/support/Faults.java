package io.tickwire.internal.support;

import io.tickwire.CloseReason;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Counts and reports what goes wrong in an endpoint, and decides whom it costs. Any thread may call. */
public final class Faults {
    public final Log log;
    public final boolean failsTests;
    public final AtomicLong callbackErrors;
    private final Runnable onNews;
    private final AtomicLong internalErrors;
    private final AtomicLong claimsAbandoned;
    /** One is enough to tell the application, and a peer may be able to cause any number. */
    private final AtomicReference<@Nullable Exception> untoldBug = new AtomicReference<>();

    private volatile @Nullable Throwable fatal;
    /**
     * Makes an endpoint's faults.
     *
     * @param failsTests whether an unhandled exception is thrown from the poll, as on the simulator
     * @param onNews wakes the agent and the polling threads
     */
    public Faults(Counters counters, Log log, boolean failsTests, Runnable onNews) {
        this.log = log;
        this.failsTests = failsTests;
        this.onNews = onNews;
        callbackErrors = counters.get(Count.CALLBACK_ERRORS);
        internalErrors = counters.get(Count.INTERNAL_ERRORS);
        claimsAbandoned = counters.get(Count.CLAIMS_ABANDONED);
    }

    /** Takes what the engine's own handler of the system channels threw. */
    public CloseReason onWorkerError(Throwable thrown) {
        if (thrown instanceof Error) {
            onFatal(thrown);
            return new CloseReason(CloseReason.Cause.INTERNAL_ERROR, thrown.toString(), false);
        }
        return onConnectionBug(thrown);
    }

    /** Takes an engine bug that has left one connection half updated, and returns the reason to end it with. */
    public CloseReason onConnectionBug(Throwable bug) {
        internalErrors.incrementAndGet();
        log.warn("an internal error ended a connection", bug);
        return new CloseReason(CloseReason.Cause.INTERNAL_ERROR, bug.toString(), false);
    }

    /** Takes an engine bug that concerns no one connection. */
    public void onBug(Throwable bug) {
        internalErrors.incrementAndGet();
        log.warn("an internal error was contained", bug);
        untoldBug.compareAndSet(null, new IllegalStateException("an internal error was contained: " + bug, bug));
        onNews.run();
    }

    /** Takes what killed one of the endpoint's threads. This does not allocate, since the heap may be the cause. */
    public void onFatal(Throwable cause) {
        if (fatal == null) {
            fatal = cause;
            internalErrors.incrementAndGet();
            onNews.run();
        }
    }

    public void logFatal() {
        log.warn("the endpoint has failed, which ends all of its connections", fatal);
    }

    /** Returns what the endpoint cannot survive, or null. */
    public @Nullable Throwable fatal() {
        return fatal;
    }

    public void onClaimsAbandoned(int count) {
        claimsAbandoned.addAndGet(count);
        log.warn("a connection ended with a claim that was neither committed nor aborted", null);
    }

    public @Nullable Exception takeUntoldBug() {
        return untoldBug.get() == null ? null : untoldBug.getAndSet(null);
    }
}
