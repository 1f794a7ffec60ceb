package io.tickwire.internal.connection;

import io.tickwire.CloseReason;
import io.tickwire.Limits;
import io.tickwire.Security;
import io.tickwire.Token;
import io.tickwire.internal.handle.ConnectionHandle;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether there is a seat for one more client, by the same rule for every wire. If there is none, a player
 * whose token names someone who is seated may take over that seat. It also holds each player to their number of
 * connections. Only the agent calls it, except where stated.
 */
public final class JoinGate {
    static final String REPLACED_TEXT = "the same player has joined again";

    public final AddressQuotas quotas;

    private final SessionTable table;
    private final int maxConnections;
    private final long heapConnections;
    private final int maxConnectionsPerPlayer;

    /** Each player's accepted joins, oldest first, until the application has seen their ends. */
    private final Map<String, List<Seat>> seatsByPlayer = new HashMap<>();

    /** The players' seats that have been left, until the application has seen their close. */
    private final ArrayDeque<Seat> departed = new ArrayDeque<>();

    private long joinCount;
    /** Seats that no connection occupies, and that are held for a join. */
    private int undecided;

    private volatile @Nullable String stopReason;

    JoinGate(SessionTable table, int channels) {
        this.table = table;
        HeapBudget heap = new HeapBudget(table.context().settings);
        quotas = new AddressQuotas(table.context().settings, heap);
        maxConnections = table.context().settings.get(Limits.MAX_CONNECTIONS);
        maxConnectionsPerPlayer = table.context().settings.get(Security.MAX_CONNECTIONS_PER_PLAYER);
        heapConnections = heap.maxConnections(channels);
    }

    /** Refuses newcomers with a reason, or takes them again if it is null. Any thread may call. */
    public void setStopReason(@Nullable String reason) {
        stopReason = reason;
    }

    /** Returns why a client from an address cannot have a seat, or null. */
    public @Nullable CloseReason reasonToRefuse(AddressQuotas.Share share, @Nullable Token token) {
        String draining = table.drainReason();
        if (draining != null) {
            return new CloseReason(CloseReason.Cause.REFUSED, draining, false);
        }
        CloseReason refused = reasonToRefuseNewcomer(share);
        return refused == null || ownSeat(share, token) != null ? null : refused;
    }

    private @Nullable CloseReason reasonToRefuseNewcomer(AddressQuotas.Share share) {
        String stopped = stopReason;
        if (stopped != null) {
            return new CloseReason(CloseReason.Cause.REFUSED, stopped, false);
        }
        if (table.count() + undecided >= maxConnections) {
            return full("maxConnections=" + maxConnections + " is reached");
        }
        if (table.sessions().size() + undecided
                >= heapConnections) { // An ended session holds its heap while it lingers.
            return full(Limits.CONNECTION_HEAP_BYTES.name() + " holds only " + heapConnections + " connections");
        }
        return share.hasFreeSeat() ? null : full("too many connections from this address");
    }

    private static CloseReason full(String text) {
        return new CloseReason(CloseReason.Cause.SERVER_FULL, text, false);
    }

    /** Returns a seat that the token's player could take over: of several, the one that has been silent longest. */
    private @Nullable Seat ownSeat(AddressQuotas.Share share, @Nullable Token token) {
        return seatsOf(token == null ? null : token.playerId()).stream()
                .filter(seat -> seat.session != null
                        && !seat.left
                        && !seat.claimed
                        && (share.hasFreeSeat() || share.equals(seat.share)))
                .min(Comparator.comparingLong(seat -> seat.occupant().heardNs))
                .orElse(null);
    }

    private List<Seat> seatsOf(@Nullable String playerId) {
        return playerId == null ? List.of() : seatsByPlayer.getOrDefault(playerId, List.of());
    }

    /**
     * Gives a seat to a client that {@link #reasonToRefuse} has passed. The caller then has the result asked or
     * refused.
     */
    public PendingJoin reserve(
            AddressQuotas.Share share,
            InetSocketAddress remote,
            byte[] payload,
            @Nullable Token token,
            PendingJoin.Client client) {
        Seat previous = reasonToRefuseNewcomer(share) == null ? null : ownSeat(share, token);
        return new PendingJoin(
                table,
                new Seat(share, token == null ? null : token.playerId(), previous),
                remote,
                payload,
                token,
                client);
    }

    /** One client's place, from its join to the end of its connection. A seat and its successor count as one. */
    final class Seat {
        private final AddressQuotas.Share share;
        private final @Nullable String playerId;
        private @Nullable Seat previous;
        private @Nullable Session session;
        /** Whether a join waits to take this seat over. */
        private boolean claimed;

        private final long joinNumber = joinCount++;
        private @Nullable ConnectionHandle handle;

        /** Turns the join away, while it is accepted and waits for earlier connections to end. */
        private Runnable onReplaced = () -> {};

        private boolean left;

        private Seat(AddressQuotas.Share share, @Nullable String playerId, @Nullable Seat previous) {
            this.share = share;
            this.playerId = playerId;
            this.previous = previous;
            share.takeSeat();
            if (previous == null) {
                undecided++;
            } else {
                previous.claimed = true;
            }
        }

        /**
         * Takes an acceptance. It ends the connection whose seat is taken over, those of this player that the
         * application has closed, and the oldest of any that are too many, which may be this one. Returns those of the
         * player's connections that have ended, so that the application can be told of that first.
         */
        List<ConnectionHandle> accept(ConnectionHandle accepted, Runnable whenReplaced, long nowNs) {
            handle = accepted;
            onReplaced = whenReplaced;
            if (playerId == null) {
                return List.of();
            }
            List<Seat> seats = seatsByPlayer.computeIfAbsent(playerId, id -> new ArrayList<>(1));
            seats.add(this);
            seats.sort(Comparator.comparingLong(seat -> seat.joinNumber));
            List<Seat> newestFirst = new ArrayList<>(seats);
            Collections.reverse(newestFirst);
            Seat takenOver = previous;
            int kept = 0;
            List<ConnectionHandle> ended = new ArrayList<>();
            for (Seat seat : newestFirst) {
                if (seat.left || seat == takenOver || seat.isClosedLocally() || ++kept > maxConnectionsPerPlayer) {
                    seat.replace(nowNs);
                    ended.add(Objects.requireNonNull(seat.handle));
                }
                if (left) {
                    break;
                }
            }
            return ended;
        }

        private void replace(long nowNs) {
            if (session == null) {
                onReplaced.run();
            } else {
                CloseReason.Cause cause =
                        session.handle.closeRequest() == null ? CloseReason.Cause.REPLACED : CloseReason.Cause.CLOSED;
                session.abort(new CloseReason(cause, REPLACED_TEXT, false), nowNs);
            }
        }

        private boolean isClosedLocally() {
            return session != null && (session.handle.closeRequest() != null || session.handle.failure() != null);
        }

        private Session occupant() {
            return Objects.requireNonNull(session);
        }

        /** Ends the wait for an answer, which is followed by {@link #occupy} or {@link #leave}. */
        void endWait() {
            if (previous == null || previous.occupant().isEnded()) {
                undecided--;
            }
            if (previous != null) {
                previous.claimed = false;
                previous = null;
            }
        }

        void occupy(Session opened) {
            session = opened;
        }

        void leave() {
            left = true;
            share.leaveSeat();
            if (claimed) {
                undecided++;
            }
            if (playerId != null && handle != null) {
                forgetDeparted();
                departed.add(this);
            }
        }
    }

    /**
     * Forgets seats whose close the application has seen. Checking two for each session that ends or goes keeps the
     * queue short, even if one room is slow.
     */
    void forgetDeparted() {
        for (int i = Math.min(2, departed.size()); i > 0; i--) {
            Seat seat = departed.remove();
            if (Objects.requireNonNull(seat.handle).events().isCloseTold()) {
                seatsByPlayer.computeIfPresent(
                        seat.playerId, (id, seats) -> seats.remove(seat) && seats.isEmpty() ? null : seats);
            } else {
                departed.add(seat);
            }
        }
    }
}
