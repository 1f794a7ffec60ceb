package io.tickwire.internal.connection;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Limits;
import io.tickwire.codec.session.FinalFrame;
import io.tickwire.internal.channel.Receipts;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.send.SendAdmission;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Absence;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Time;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What every wire's connection has: channels, a send window, and a life that ends in exactly one event.
 *
 * <pre>
 * open ──► closing ──► ended ──► gone
 *   └────────────────────┘
 * </pre>
 *
 * A closing session sends the messages that it has, and takes no more but answers. An ended one posts its close event
 * once every message has its receipt, answers its peer for a moment longer, and is then gone from the table.
 */
public abstract class Session extends ScheduledTask {
    /** A peer that is heard, answered and heard again within this long is in a rally, whose time is mostly wake-ups. */
    private static final long RALLY_NS = 250 * Time.MICROSECOND_NS;
    /** In a rally the agent waits awake for the game's answer, for about two wake-ups of a virtual processor. */
    private static final long RALLY_AWAKE_NS = 60 * Time.MICROSECOND_NS;

    /** How often to look for messages that were admitted before a close and have yet to reach the agent. */
    private static final long STRAGGLER_CHECK_NS = Time.MILLISECOND_NS;

    /** A peer counts as silent when an ACK is later than its round trip and this, which covers the ACK's own wait. */
    private static final long SILENCE_MARGIN_NS = 50 * Time.MILLISECOND_NS;

    /** An ended session answers for this long, in case its last datagram was lost. */
    protected static final long LINGER_NS = 2 * Time.SECOND_NS;
    /** Reliable data may be stuck for this many idle timeouts; one would end a session that just survived an outage. */
    private static final int STALL_IDLE_TIMEOUTS = 2;

    protected final SessionContext context;
    protected final ConnectionHandle handle;
    protected final LiveStats stats;
    protected final Receipts receipts;
    protected final SendChannels outgoing;
    protected final SendWindow sendWindow;
    public final Redirects redirects;

    /** When the peer was last heard. */
    protected long heardNs;

    private boolean sentSinceHeard;

    protected NetworkPath path;

    final SessionTerms terms;
    /** When the session ended, if its peer may still talk. */
    private long lingerFromNs = Time.NEVER;

    private final Writability writability;
    private Runnable onEnded = () -> {};
    private Runnable onGone = () -> {};
    private @Nullable GracefulClose closing;
    private @Nullable CloseReason endReason;
    /** The flags of {@link FinalFrame} for this end's data. */
    protected int finalFlags;

    private boolean peerLeftUnsent;
    private boolean peerGone;
    private boolean peerClosed;
    private boolean endTold;
    private boolean gone;

    protected Session(
            SessionContext context, ConnectionHandle handle, SessionTerms terms, NetworkPath path, long nowNs) {
        this.context = context;
        this.handle = handle;
        this.terms = terms;
        this.path = path;
        stats = handle.stats();
        redirects = new Redirects(handle);
        SendAdmission sends = handle.sends();
        receipts = new Receipts(handle.events(), stats);
        outgoing = new SendChannels(
                handle.channels(), sends.gates, receipts, terms.framing(), terms.firstSequence(), terms.creditLimit());
        sendWindow = new SendWindow(terms.firstSequence(), handle.channels().bulkChannels(), receipts);
        writability = new Writability(
                sends, handle.events(), handle.channels(), context.slowPeerTimeoutNs, context.scheduler.absence);
        heardNs = nowNs;
        stats.set(LiveStats.Level.HEARD_NS, nowNs);
    }

    /** Takes a datagram that names this session. */
    public final void onDatagram(Datagram datagram, long nowNs) {
        try {
            if (closing != null && !isEnded()) {
                closing.expectMessages();
            }
            receive(datagram, nowNs);
        } catch (RuntimeException bug) {
            onBug(bug, nowNs);
        }
    }

    protected abstract void receive(Datagram datagram, long nowNs);

    /** Returns the lowest sequence of the peer's reliable data that has not arrived. */
    protected abstract long nextInbound();

    /** Returns for how long the peer last said that its application had not read, as far as the wire tells. */
    protected long peerUnreadNs() {
        return 0;
    }

    /** Runs when this end's clock has stood still, as it does in some sleeps. */
    protected void onClockStopped(long nowNs) {}

    /** Tells whether reliable data is known to have left the peer and not to have been delivered. */
    protected abstract boolean isMissingData();

    /** Fires the wire's timers and sends up to {@code budget} datagrams. It may call {@link #end}. */
    protected abstract int transmit(long nowNs, int budget, boolean bulkAllowed);

    /** Returns when {@link #transmit} is next needed. */
    protected abstract long transmitDueNs(long nowNs);

    /**
     * Tells the peer that this end is gone, and lets go of the wire's blocks. Returns whether the peer may still talk.
     */
    protected abstract boolean onEnd(CloseReason reason, long nowNs);

    /** Has the peer asked for a sign of life. */
    protected abstract void probePeer(long nowNs);

    /** Returns after how long a silence the peer gives up, as far as the wire tells. */
    protected long peerIdleTimeoutNs() {
        return context.idleTimeoutNs;
    }

    /** Lets an ended session talk. Returns when it next has to be run, or a time that is past if it can go. */
    protected long linger(long endedNs, long nowNs) {
        return endedNs + LINGER_NS;
    }

    /** Runs when the session has ended and cannot linger, because its endpoint is closing. */
    protected void onShutdown(long nowNs) {}

    /** Runs when the application has read, closed or been refused. */
    protected void onAttention() {
        redirects.giveUpIfUnwanted();
        context.scheduler.runSoon(this);
    }

    /** Tells the application, and starts to run. */
    final void start(Runnable whenEnded, Runnable whenGone) {
        onEnded = whenEnded;
        onGone = whenGone;
        stats.count(Count.CONNECTIONS_OPENED);
        path.publish(stats);
        handle.setLocalAddress(path.route.socket().localAddress());
        handle.onAttention(this::onAttention);
        handle.onRedirect(redirects::start);
        handle.sends().setReader(this::onBlocks);
        Framing framing = openingFraming();
        outgoing.resize(framing);
        handle.open(terms.localId(), framing);
        context.scheduler.runSoon(this);
    }

    private void onBlocks(Block first, long nowNs) {
        context.scheduler.runSoon(this);
        try {
            outgoing.add(first, nowNs);
        } catch (RuntimeException bug) {
            onBug(bug, nowNs);
        }
    }

    @Override
    protected final int run(long nowNs, int budget, boolean bulkAllowed) {
        int sent = 0;
        checkLifetime(nowNs);
        if (!isEnded()) {
            stats.sample(nowNs);
            sent = transmit(nowNs, budget, bulkAllowed);
            stats.setBottleneck(path.bottleneck(nowNs), bulkAllowed ? 0 : sent);
            if (closing != null && !isEnded()) {
                writability.resumeShutChannels();
            }
            handle.sends()
                    .setPeerSilent(sendWindow.size() > 0
                            && nowNs - Math.max(heardNs, sendWindow.progressNs())
                                    > path.rtt.timeoutNs() + SILENCE_MARGIN_NS);
            String slowness = isEnded() ? null : writability.check(peerUnreadNs(), nowNs);
            if (slowness != null) {
                end(CloseReason.Cause.TOO_SLOW, slowness, nowNs);
            }
        }
        if (isEnded()) {
            wrapUp(nowNs);
        } else {
            long stateDueNs = Math.min(writability.dueNs(), closing == null ? Time.NEVER : closing.dueNs(nowNs));
            long silenceDueNs = Math.max(silentSinceNs() + context.idleTimeoutNs, nowNs + STRAGGLER_CHECK_NS);
            long sendDueNs = Math.min(transmitDueNs(nowNs), outgoing.expiryNs(nowNs));
            context.scheduler.runAt(this, Math.min(Math.min(stateDueNs, silenceDueNs), sendDueNs));
        }
        return sent;
    }

    private void checkLifetime(long nowNs) {
        CloseReason failure = handle.failure();
        if (failure != null) {
            end(failure, nowNs);
        }
        String request = handle.closeRequest();
        if (request != null && closing == null) {
            beginClosing(CloseReason.Cause.CLOSED, request).limit(Time.NEVER, context.closeTimeoutNs);
        }
        if (closing != null && !isEnded()) {
            closing.update(nextInbound(), nowNs);
        }
        if (closing != null && nowNs >= closing.expiryNs()) {
            end(closing.reason, nowNs);
        } else if (!isEnded() && context.readUpToNs - silentSinceNs() >= context.idleTimeoutNs) {
            String silence = "nothing heard for " + Require.show(Duration.ofNanos(context.idleTimeoutNs));
            end(CloseReason.Cause.TIMED_OUT, silence, nowNs);
        }
    }

    private long silentSinceNs() {
        return context.scheduler.absence.postpone(heardNs);
    }

    /** Starts a graceful close, unless one has begun, in which case its reason stands. */
    private GracefulClose beginClosing(CloseReason.Cause cause, String text) {
        if (closing == null) {
            long inboundLimit = nextInbound() + context.settings.get(Limits.WINDOW_BLOCKS);
            closing = new GracefulClose(
                    new CloseReason(cause, text, false),
                    handle,
                    sendWindow,
                    inboundLimit,
                    context.scheduler.absence,
                    context.clock.nowNs());
        }
        context.scheduler.runSoon(this);
        return closing;
    }

    /** Closes by a deadline, and lets the transfers that are in progress finish too. */
    public final void drain(String text, long deadlineNs) {
        String request = handle.closeRequest();
        if (closing == null && request == null) {
            handle.beginDraining();
        }
        beginClosing(CloseReason.Cause.CLOSED, Objects.requireNonNullElse(request, text))
                .limit(deadlineNs, Time.NEVER);
    }

    /** The peer has sent its backlog, and waits while this end does the same, unless it is gone. */
    protected final void onPeerClose(String reason, boolean isGone, long nowNs) {
        peerGone = isGone;
        peerClosed = true;
        String request = handle.closeRequest();
        if (closing == null) {
            handle.beginClosing();
        }
        handle.events().answers.limitToPosted();
        beginClosing(
                        request == null ? CloseReason.Cause.CLOSED_BY_PEER : CloseReason.Cause.CLOSED,
                        Objects.requireNonNullElse(request, reason))
                .limit(peerGone ? nowNs : Time.NEVER, context.closeTimeoutNs);
    }

    /**
     * Ends a connection whose peer is heard, but whose data does not move.
     *
     * @param unacknowledgedSinceNs since when the peer could have acknowledged data and has not, or {@link Time#NEVER}
     * @param unfinishedNs for how long the peer has left a message unfinished
     */
    protected final void endIfStalled(long unacknowledgedSinceNs, long unfinishedNs, long nowNs) {
        long stallNs = STALL_IDLE_TIMEOUTS * context.idleTimeoutNs;
        Absence absence = context.scheduler.absence;
        if (heardNs - absence.postpone(unacknowledgedSinceNs) >= stallNs) {
            end(CloseReason.Cause.STALLED, "the peer does not acknowledge data", nowNs);
        } else if (nowNs - absence.postpone(nowNs - unfinishedNs) >= stallNs) {
            end(CloseReason.Cause.STALLED, "the peer does not finish a message", nowNs);
        }
    }

    /** Takes the flags of the peer's {@link FinalFrame}. */
    protected final void onPeerFinal(int flags, long nowNs) {
        peerLeftUnsent = (flags & FinalFrame.UNSENT) != 0;
        if ((flags & FinalFrame.FAILED) != 0) {
            end(CloseReason.Cause.PEER_FAILED, "", nowNs);
        } else if ((flags & FinalFrame.REPLACED) != 0) {
            end(CloseReason.Cause.REPLACED, JoinGate.REPLACED_TEXT, nowNs);
        }
    }

    /** Returns why the session is closing, or null. */
    protected final @Nullable CloseReason closingReason() {
        return closing == null ? null : closing.reason;
    }

    /** Tells whether the session is closing, and the peer has all that was queued when that began. */
    protected final boolean hasBacklogArrived() {
        return closing != null && closing.hasBacklogArrived();
    }

    /** Tells whether the session is closing and has nothing more to say, unless a further message comes. */
    protected final boolean isSettled() {
        return closing != null && closing.isSettled();
    }

    protected final boolean isEnded() {
        return endReason != null;
    }

    /** Ends the session now. If it was already closing, that reason stands, unless this one is a failure. */
    public final void end(CloseReason.Cause cause, String text, long nowNs) {
        end(new CloseReason(cause, text, false), nowNs);
    }

    protected final void end(CloseReason why, long nowNs) {
        CloseReason.Cause cause = why.cause();
        if (isEnded()) {
            return;
        }
        handle.shut();

        boolean unsent = handle.sends().end(nowNs);
        boolean failed = cause == CloseReason.Cause.HANDLER_FAILED || cause == CloseReason.Cause.INTERNAL_ERROR;
        finalFlags = (unsent ? FinalFrame.UNSENT : 0)
                | (failed ? FinalFrame.FAILED : 0)
                | (cause == CloseReason.Cause.REPLACED ? FinalFrame.REPLACED : 0);
        CloseReason closingReason = closingReason();
        boolean overrules = closingReason == null
                || failed
                || cause == CloseReason.Cause.PEER_FAILED
                || cause == CloseReason.Cause.KICKED;
        CloseReason reason = withLosses(overrules ? why : requireNonNull(closingReason), unsent);
        endReason = reason;
        redirects.onEnded(cause);
        sendWindow.discardAll();
        lingerFromNs = onEnd(reason, nowNs) ? nowNs : Time.NEVER;
        stats.count(Count.CONNECTIONS_ENDED);
        if (reason.cause() != CloseReason.Cause.CLOSED
                && reason.cause() != CloseReason.Cause.CLOSED_BY_PEER
                && reason.cause() != CloseReason.Cause.REDIRECTED
                && cause != CloseReason.Cause.KICKED) {
            stats.count(Count.CONNECTIONS_BROKEN);
        }
        onEnded.run();
        context.scheduler.runSoon(this);
    }

    private CloseReason withLosses(CloseReason reason, boolean unsent) {
        boolean cutOff = peerLeftUnsent || isMissingData();
        if (redirects.hasMoved()
                && (reason.cause() == CloseReason.Cause.CLOSED || reason.cause() == CloseReason.Cause.CLOSED_BY_PEER)) {
            return new CloseReason(
                    CloseReason.Cause.REDIRECTED,
                    reason.text(),
                    unsent || sendWindow.size() > 0 || cutOff || !peerClosed);
        }
        boolean unconfirmed = unsent || sendWindow.size() > 0;
        // A peer that is still there may have answered what it has yet to confirm.
        boolean truncated = (cutOff || (unconfirmed && peerClosed && !peerGone))
                && reason.cause() == CloseReason.Cause.CLOSED_BY_PEER;
        return new CloseReason(
                truncated ? CloseReason.Cause.TRUNCATED : reason.cause(),
                reason.text(),
                unconfirmed || (cutOff && reason.cause() == CloseReason.Cause.CLOSED),
                reason.code());
    }

    private void onBug(RuntimeException bug, long nowNs) {
        abort(context.queues.faults.onConnectionBug(bug), nowNs);
    }

    @Override
    public final void abort(CloseReason reason, long nowNs) {
        CloseReason chosen = Objects.requireNonNullElse(handle.failure(), reason);
        String request = chosen.cause() == CloseReason.Cause.CLOSED ? handle.closeRequest() : null;
        end(request == null ? chosen : new CloseReason(chosen.cause(), request, false), nowNs);
    }

    /**
     * Gives queued messages their receipts, and posts the close event once no more can come or {@code force} is set.
     */
    public final boolean tellEnd(boolean force) {
        outgoing.discardAll();
        boolean countsAreUnsound = requireNonNull(endReason).cause() == CloseReason.Cause.INTERNAL_ERROR;
        if (!endTold
                && (force
                        || !handle.sends().hasStragglers()
                        || (countsAreUnsound && context.queues.sending.nextReadInNs() == Time.NEVER))) {
            endTold = true;
            stats.freeze();
            handle.postClose(requireNonNull(endReason));
        }
        return endTold;
    }

    private void wrapUp(long nowNs) {
        long lingerUntilNs = lingerFromNs == Time.NEVER || gone ? 0 : linger(lingerFromNs, nowNs);
        if (!tellEnd(false)) {

            context.scheduler.runAt(this, nowNs + STRAGGLER_CHECK_NS);
        } else if (nowNs < lingerUntilNs) {
            context.scheduler.runAt(this, lingerUntilNs);
        } else if (!gone) {
            gone = true;
            context.scheduler.runAt(this, Time.NEVER);
            onGone.run();
        }
    }

    /** Counts a valid datagram from the peer. */
    protected final void onHeard(int bytes, long nowNs) {
        if (sentSinceHeard && nowNs - heardNs < RALLY_NS) {
            context.awakeUntilNs = nowNs + RALLY_AWAKE_NS;
            stats.count(Count.RALLY_DATAGRAMS);
        }
        sentSinceHeard = false;
        heardNs = nowNs;
        stats.set(LiveStats.Level.HEARD_NS, nowNs);
        stats.count(Count.DATAGRAMS_RECEIVED);
        stats.count(Count.BYTES_RECEIVED, bytes);
    }

    /** Sends and counts the datagram in the send buffer, and tells whether the host took it. */
    protected final boolean send(Route route, int bytes) {
        if (!route.send(context.sendBuffer, 0, bytes)) {
            stats.count(Count.DATAGRAMS_UNSENT);
            return false;
        }
        context.uplink.onSent(bytes + route.remote.headerBytes(), context.scheduler.turnNs());
        sentSinceHeard = true;
        stats.count(Count.DATAGRAMS_SENT);
        stats.count(Count.BYTES_SENT, bytes);
        return true;
    }

    /** Returns the sizes for the first messages. */
    protected Framing openingFraming() {
        return terms.framing();
    }
}
