package io.tickwire.arena;

import io.tickwire.CloseReason;
import java.util.Optional;

/** Lets a matchmaker in the server's process hold a seat, so that the player knows itself in the snapshots. */
public final class Reservations {
    private static final CloseReason AWAY = new CloseReason(CloseReason.Cause.TIMED_OUT, "has yet to join", false);

    private Reservations() {}

    /** Returns the number of the player's seat in its match, unless all are taken. It is held as after a crash. */
    public static Optional<Integer> reserve(Lobby lobby, String playerId) {
        Optional<Seats.Seat> seat = lobby.seats.take(playerId);
        seat.ifPresent(taken -> lobby.seats.leave(taken, AWAY));
        return seat.map(taken -> taken.index);
    }
}
