package io.tickwire.internal.connection;

import io.tickwire.CloseReason;
import io.tickwire.internal.events.Answers;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.send.ChannelGate;
import io.tickwire.internal.support.Absence;
import io.tickwire.internal.support.Time;

/**
 * Tracks a close from its start to its end. First the backlog is delivered: all that was queued at the start. The
 * session is settled once its handler has also read every reliable message, and the handler's answers have arrived.
 */
final class GracefulClose {
    /** How often to look at the application, whose polls and open claims the agent does not hear of. */
    private static final long RECHECK_NS = 4 * Time.MILLISECOND_NS;

    /** A message that was admitted before the close reaches the agent within this time. */
    private static final long STRAGGLER_NS = 10 * Time.MILLISECOND_NS;

    final CloseReason reason;

    private final ConnectionHandle handle;
    private final SendWindow window;
    private final Absence absence;
    private final long startNs;

    /**
     * The peer's blocks from this sequence on were queued after the close began. They do not count as progress, or the
     * peer could put the close off for ever.
     */
    private final long inboundLimit;

    private long deadlineNs = Time.NEVER;
    private long timeoutNs = Time.NEVER;
    private long progress;
    private long sentProgress;
    private long progressNs;

    /** The sequence after the backlog's last block, once that has been sent. */
    private long backlogEnd = Long.MAX_VALUE;

    private boolean awaitsAnswers = true;

    GracefulClose(
            CloseReason reason,
            ConnectionHandle handle,
            SendWindow window,
            long inboundLimit,
            Absence absence,
            long nowNs) {
        this.absence = absence;
        this.reason = reason;
        this.handle = handle;
        this.window = window;
        this.inboundLimit = inboundLimit;
        startNs = nowNs;
        progressNs = nowNs;
    }

    /** Bounds the close by a moment, and by a time without progress. Of each, the strictest stands. */
    void limit(long latestNs, long stalledNs) {
        deadlineNs = Math.min(deadlineNs, latestNs);
        timeoutNs = Math.min(timeoutNs, stalledNs);
    }

    /** Must come before a message is posted, since the handler may get that at once. */
    void expectMessages() {
        if (!awaitsAnswers) {
            awaitsAnswers = true;
            handle.sends().setShutToAnswers(false);
        }
    }

    /** Updates the close's progress. {@code inbound} is the lowest of the peer's blocks that has not arrived. */
    void update(long inbound, long nowNs) {
        Answers answers = handle.events().answers;
        if (awaitsAnswers && !answers.areAwaited()) {
            awaitsAnswers = false;
            // Shut the gate, since more could come while it is open, even if it is empty.
            handle.sends().setShutToAnswers(true);
        }
        // What the peer sends brings no close nearer that waits for this end's own backlog to leave.
        long steps = inbound + answers.readCount();
        boolean moved = window.first() != sentProgress || (steps != progress && !isHeldHere());
        progressNs = moved && inbound < inboundLimit ? nowNs : progressNs;
        progress = steps;
        sentProgress = window.first();
        if (backlogEnd == Long.MAX_VALUE && handle.isShutToSystem() && isBacklogSent(nowNs)) {
            backlogEnd = window.next();
        }
    }

    /**
     * Tells whether the backlog has been sent. The handler's answers may keep the queues from ever emptying, so it is
     * enough that all which is left was queued after the close began.
     */
    private boolean isBacklogSent(long nowNs) {
        long oldestNs = 0;
        for (ChannelGate gate : handle.sends().gates) {
            oldestNs = Math.max(oldestNs, gate.ageNs(nowNs));
        }
        return handle.sends().isEmpty() || (awaitsAnswers && nowNs - oldestNs > startNs + STRAGGLER_NS);
    }

    boolean hasBacklogArrived() {
        return window.hasArrivedBelow(backlogEnd);
    }

    boolean isSettled() {
        return !awaitsAnswers
                && handle.isShutToSystem()
                && handle.sends().isEmpty()
                && window.hasArrivedBelow(window.next());
    }

    long expiryNs() {
        return timeoutNs == Time.NEVER ? deadlineNs : Math.min(deadlineNs, absence.postpone(progressNs) + timeoutNs);
    }

    /** Tells whether something is queued or claimed, and nothing is in flight. */
    private boolean isHeldHere() {
        return window.size() == 0 && !handle.sends().isEmpty();
    }

    long dueNs(long nowNs) {
        return Math.min(expiryNs(), awaitsAnswers || isHeldHere() ? nowNs + RECHECK_NS : Time.NEVER);
    }
}
