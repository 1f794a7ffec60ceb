package io.tickwire.internal.connection;

import io.tickwire.CloseReason;
import io.tickwire.Sockets;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/** An endpoint's sessions by connection id. */
public final class SessionTable {
    private static final int SHARD_SHIFT = 24;

    private final SessionContext context;

    private final JoinGate gate;
    private final int shard;
    private final Int2ObjectHashMap<Session> sessions = new Int2ObjectHashMap<>();
    private final IntHashSet usedIds = new IntHashSet();

    /** Dials and undecided joins. The order is kept, so that the simulator replays. */
    private final Set<ScheduledTask> handshakes = new LinkedHashSet<>();

    private int liveCount;
    private @Nullable String drainReason;

    public SessionTable(SessionContext context, int channels) {
        this.context = context;

        gate = new JoinGate(this, channels);
        this.shard = context.settings.get(Sockets.SHARD);
    }

    public SessionContext context() {
        return context;
    }

    public JoinGate gate() {
        return gate;
    }

    public @Nullable Session get(int id) {
        return sessions.get(id);
    }

    /** Starts a session under a reserved id. {@code onGone} runs when it needs neither its id nor its socket. */
    public void add(Session session, Runnable onEnded, Runnable onGone) {
        int id = session.terms.localId();
        assert usedIds.contains(id) && !sessions.containsKey(id) : "the id must be reserved and free";
        sessions.put(id, session);
        liveCount++;
        session.start(
                () -> {
                    liveCount--;
                    onEnded.run();
                },
                () -> {
                    sessions.remove(id);
                    releaseId(id);
                    gate.forgetDeparted();
                    onGone.run();
                });
        if (drainReason != null) {
            session.drain(drainReason, context.clock.nowNs());
        }
    }

    /** Keeps a handshake in progress, so that it is aborted when the endpoint drains or closes. */
    void addHandshake(ScheduledTask handshake) {
        handshakes.add(handshake);
    }

    boolean isHandshaking(ScheduledTask handshake) {
        return handshakes.contains(handshake);
    }

    void removeHandshake(ScheduledTask handshake) {
        handshakes.remove(handshake);
    }

    /** Returns an unused, non-zero connection id, which stays reserved until it is released or its session is gone. */
    public int reserveId() {
        while (true) {
            int id = shard << SHARD_SHIFT | context.random.nextInt(1, 1 << SHARD_SHIFT);
            if (usedIds.add(id)) {
                return id;
            }
        }
    }

    void releaseId(int id) {
        usedIds.remove(id);
    }

    /** Returns the number of connections that have not ended. */
    int count() {
        return liveCount;
    }

    /** Returns every session, also those that have ended and still linger. */
    Collection<Session> sessions() {
        return sessions.values();
    }

    /** Returns why new clients are refused, or null. */
    @Nullable
    String drainReason() {
        return drainReason;
    }

    // A session stays in the table until its gates are empty, so only a forced shutdown leaves a message without one.

    public void drain(String reason, long deadlineNs) {
        drainReason = reason;
        List.copyOf(handshakes)
                .forEach(handshake -> handshake.abort(
                        new CloseReason(CloseReason.Cause.CLOSED, reason, false), context.clock.nowNs()));
        sessions.values().forEach(session -> session.drain(reason, deadlineNs));
    }

    /** Releases the messages that wait for a flush. */
    public void flushAll() {
        sessions.values().forEach(session -> session.handle.sends().hold.end());
    }

    /** Ends everything now. */
    public void abortAll(CloseReason reason) {
        long timeNs = context.clock.nowNs();
        List.copyOf(handshakes).forEach(handshake -> handshake.abort(reason, timeNs));
        sessions.values().forEach(session -> session.abort(reason, timeNs));
        sessions.values().forEach(session -> session.onShutdown(timeNs));
    }

    /** Gives the ended sessions' last messages their receipts, and tells whether every close event has been posted. */
    public boolean tellEnds(boolean force) {
        context.queues.sending.read(context.clock.nowNs());
        boolean all = true;
        for (Session session : sessions.values()) {
            all &= session.tellEnd(force);
        }
        return all;
    }
}
