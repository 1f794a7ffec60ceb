package io.tickwire.tools.example;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.arena.Arena;
import io.tickwire.arena.ArenaServer;
import io.tickwire.arena.Lobby;
import io.tickwire.load.Load;
import io.tickwire.load.Outcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads a game as its author would: the real server on loopback, and bots that speak its protocol. */
class ArenaLoadTest {
    private static final int MATCHES = 4;
    private static final int SEATS = 5;
    private static final int PLAYERS = MATCHES * SEATS;
    private static final int LINES = PLAYERS / 5;

    private final Key key = Key.generate();
    private final TokenIssuer matchmaker = TokenIssuer.generate();
    private final InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private final ArenaServer server = new ArenaServer(new Lobby(
            Endpoint.builder(Arena.PROTOCOL),
            new Lobby.Config(anyPort, "eu-1", key, List.of(matchmaker.publicKey()), MATCHES, SEATS),
            Arena.randomMap(new SplittableRandom(1))));

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void shouldAnswerEveryBot(@TempDir Path directory) throws IOException {
        Outcome outcome = Load.of(new Wanderers(), this::ticket)
                .clients(PLAYERS)
                .threads(2)
                .rampUp(ofMillis(200))
                .duration(ofSeconds(1))
                .run();

        assertThat(outcome.problems()).isEmpty();
        assertThat(outcome.connected()).isEqualTo(PLAYERS);
        assertThat(outcome.sent()).isEqualTo(PLAYERS * 60 + LINES);
        assertThat(outcome.roundTrip(Wanderers.MOVE, 99)).isPositive();
        assertThat(outcome.series().get(1).total().getTotalCount()).isEqualTo(LINES);
        assertThat(outcome.report().write(directory)).content().contains("\"Passed\"");
    }

    private Ticket ticket(int client) {
        Token token = Token.of("bot-" + client, "eu-1", Instant.now(), ofMinutes(1));
        return matchmaker.issue(server.address(), key.publicKey(), token);
    }
}
