package io.tickwire.arena;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Key;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Security;
import io.tickwire.TokenIssuer;
import io.tickwire.arena.Seats.Seat;
import io.tickwire.transfer.Transfers;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;

/**
 * Admits players who have a ticket, and sends each to the match where its seat is. It starts no thread, so the same
 * code runs under {@link ArenaServer} and on the simulator.
 */
public final class Lobby implements Handler {
    private static final int POLL_LIMIT = 1024;
    private static final int TICKS_BETWEEN_EXPIRIES = 60;

    public final Endpoint endpoint;
    final Seats seats;
    final List<Match> matches;

    private long tick;

    /**
     * Describes one server of a fleet.
     *
     * @param name what this server's tickets call it
     * @param matchmakers whose tickets it takes
     */
    public record Config(
            InetSocketAddress address,
            String name,
            Key key,
            List<TokenIssuer.Public> matchmakers,
            int matchCount,
            int seatsPerMatch) {}

    public Lobby(Endpoint.Builder builder, Config config, byte[] map) {
        endpoint = builder.key(config.key())
                .set(Security.SERVER_NAME, config.name())
                .set(Security.TOKEN_ISSUERS, config.matchmakers())
                .set(Limits.MAX_CONNECTIONS, config.matchCount() * config.seatsPerMatch())
                .set(Limits.MAX_INBOUND_MESSAGE_BYTES, Arena.MAX_CHAT_BYTES)
                .manualFlush()
                .listen(config.address());
        seats = new Seats(config.matchCount(), config.seatsPerMatch(), endpoint::nanoTime);
        Transfers<Connection> transfers = Transfers.of(endpoint);
        matches = Stream.generate(() -> new Match(endpoint.newRoom(), transfers, seats, map))
                .limit(config.matchCount())
                .toList();
    }

    /** Call this sixty times a second, from one thread. */
    void tick() {
        endpoint.poll(this, POLL_LIMIT);
        if (++tick % TICKS_BETWEEN_EXPIRIES == 0) {
            seats.expire();
        }
        endpoint.flush();
    }

    /** Names the server that players travel to, and that takes them when this one closes. Any thread may call it. */
    public void setNeighbour(Neighbour neighbour) {
        matches.forEach(match -> match.neighbour = neighbour);
    }

    /**
     * Turns newcomers away with their tickets unspent, tells those who play why, and hands them to the neighbour if
     * there is one. Any thread may call it.
     */
    void closeDoors(String reason) {
        endpoint.stopAccepting(reason);
        for (Match match : matches) {
            match.announce(reason);
            match.emptying = true;
        }
    }

    @Override
    public void onJoin(JoinRequest request) {
        // The engine has checked the token's signature, lifetime and server, and that it is unused.
        seats.take(request.token().orElseThrow().playerId())
                .ifPresentOrElse(request::accept, () -> request.refuse("every seat is taken"));
    }

    @Override
    public void onOpen(Connection connection) {
        connection.moveTo(matches.get(seatOf(connection).match).room);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        throw new IllegalStateException("a player's messages follow it to its match");
    }

    /** Comes here only for a connection that ended before it reached its match. */
    @Override
    public void onClose(Connection connection, CloseReason reason) {
        seats.leave(seatOf(connection), reason);
    }

    static Seat seatOf(Connection connection) {
        return (Seat) requireNonNull(connection.attachment());
    }
}
