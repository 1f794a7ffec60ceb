package io.tickwire.arena;

import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.OptionalInt;

/**
 * The server that this one hands players to: the next zone, or its own successor in a deploy. The ticket carries the
 * player's place and says which map the player has, so a neighbour with the same map lets it play on at once.
 *
 * @param issuer signs the tickets, so the neighbour must trust it
 */
public record Neighbour(
        InetSocketAddress address, String name, Key.Public key, TokenIssuer issuer, InstantSource clock) {
    private static final Duration TICKET_LIFETIME = Duration.ofSeconds(30);
    private static final int DATA_BYTES = 2 * Integer.BYTES;

    Ticket ticketFor(String playerId, byte[] data) {
        return issuer.issue(
                address,
                key,
                Token.of(playerId, name, clock.instant(), TICKET_LIFETIME).withData(data));
    }

    /** Returns a ticket's data for a player who has the map. */
    static byte[] place(int mapHash, int cell) {
        return ByteBuffer.allocate(DATA_BYTES).putInt(mapHash).putInt(cell).array();
    }

    /** Returns the place of a player who was handed over from a server with this map. */
    static OptionalInt placeOn(int mapHash, Token token) {
        ByteBuffer data = ByteBuffer.wrap(token.data());
        return data.remaining() == DATA_BYTES && data.getInt() == mapHash
                ? OptionalInt.of(data.getInt())
                : OptionalInt.empty();
    }
}
