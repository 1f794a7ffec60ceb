package io.tickwire.arena;

import io.tickwire.CloseReason;
import java.time.Duration;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Who sits where. A seat belongs to a player id rather than to a connection, so it outlasts a crash. This is all that
 * the lobby's thread and the matches' threads share, and a match takes its lock only when a connection ends.
 */
final class Seats {
    /** How long a seat waits for a player whose connection was lost. */
    static final Duration HOLD = Duration.ofSeconds(30);

    private final int matchCount;
    private final int seatsPerMatch;
    private final LongSupplier nanoClock;
    private final Map<String, Seat> byPlayer = new HashMap<>();
    private final BitSet taken = new BitSet();

    /** One player's place in one match. Once vacated, it is never used again. */
    static final class Seat {
        final String playerId;
        final int match;
        final int index;

        /** Two connections overlap when a player comes back before the old one has ended. */
        private int connectionCount;

        private long lostAtNs;
        private volatile boolean vacated;

        private Seat(String playerId, int match, int index) {
            this.playerId = playerId;
            this.match = match;
            this.index = index;
        }

        boolean isVacated() {
            return vacated;
        }
    }

    Seats(int matchCount, int seatsPerMatch, LongSupplier nanoClock) {
        this.matchCount = matchCount;
        this.seatsPerMatch = seatsPerMatch;
        this.nanoClock = nanoClock;
    }

    /** Returns the player's own seat, or else the first free one. Call {@link #leave} when the connection ends. */
    synchronized Optional<Seat> take(String playerId) {
        Seat seat = byPlayer.get(playerId);
        if (seat == null) {
            int free = taken.nextClearBit(0);
            if (free == matchCount * seatsPerMatch) {
                return Optional.empty();
            }
            taken.set(free);
            seat = new Seat(playerId, free / seatsPerMatch, free % seatsPerMatch);
            byPlayer.put(playerId, seat);
        }
        seat.connectionCount++;
        return Optional.of(seat);
    }

    /** Frees the seat if one of the ends meant to part, and otherwise holds it for the player. */
    synchronized void leave(Seat seat, CloseReason reason) {
        assert seat.connectionCount > 0 : "each take has one leave";
        if (--seat.connectionCount == 0) {
            switch (reason.cause()) {
                case CLOSED, CLOSED_BY_PEER, TRUNCATED, KICKED, REDIRECTED -> vacate(seat);
                default -> seat.lostAtNs = nanoClock.getAsLong();
            }
        }
    }

    /** Frees the seats whose players have been away for too long. */
    synchronized void expire() {
        long nowNs = nanoClock.getAsLong();
        for (Seat seat : List.copyOf(byPlayer.values())) {
            if (seat.connectionCount == 0 && nowNs - seat.lostAtNs >= HOLD.toNanos()) {
                vacate(seat);
            }
        }
    }

    /** Returns how many seats are in use or held. */
    synchronized int count() {
        return byPlayer.size();
    }

    private void vacate(Seat seat) {
        byPlayer.remove(seat.playerId);
        taken.clear(seat.match * seatsPerMatch + seat.index);
        seat.vacated = true;
    }
}
