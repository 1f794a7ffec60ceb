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
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests a game as its author would: the real server and clients, on a bad network, in virtual time. */
class ArenaTest {
    private final Simulation sim = Simulation.withSeed(7);
    private final Key key = Key.insecureFromSeed(1);
    private final TokenIssuer matchmaker = TokenIssuer.insecureFromSeed(2);
    private final byte[] map = Arena.randomMap(sim.random());
    private final SimHost serverHost = sim.host("10.0.0.1");
    private final ArenaServer server = new ArenaServer(
            serverHost.builder(Arena.PROTOCOL), serverHost.address(7777), key, matchmaker.publicKey(), map);
    private final List<String> annsScreen = new ArrayList<>();

    @BeforeEach
    void startServer() {
        serverHost.every(Arena.TICK, server::tick);
    }

    @Test
    void shouldShowEveryPlayerTheServersWorldThroughLossAndAnOutage() {
        SimHost annsHost = badHost("10.0.1.1");
        Bot ann = join(annsHost, "ann", matchmaker, annsScreen::add);
        sim.runUntil(() -> annsScreen.contains("ann: hello"), ofSeconds(20));
        Bot bob = join(badHost("10.0.1.2"), "bob", matchmaker, line -> {});
        sim.runUntil(() -> annsScreen.contains("bob: hello"), ofSeconds(20));
        assertThat(annsScreen).anyMatch(line -> line.startsWith("downloading the map"));
        assertThat(List.of(ann.map, bob.map)).allMatch(copy -> Arrays.equals(copy, map));

        sim.after(ofSeconds(2), () -> annsHost.bothWays(link -> link.outage(ofSeconds(2))));
        Set<Integer> annsCells = new HashSet<>();
        for (int step = 0; step < 600; step++) {
            int before = ann.tick;
            sim.runFor(Arena.TICK);
            if (ann.tick != before) {
                assertThat(ann.snapshots.at(ann.tick)).isEqualTo(server.snapshots.at(ann.tick));
                annsCells.add(ann.snapshots.at(ann.tick)[0]);
            }
        }
        assertThat(annsCells).as("ann's inputs move her").hasSizeGreaterThan(50);

        bob.connection.close("bedtime");
        sim.runUntil(
                () -> annsScreen.contains("bob left") && ann.snapshots.at(ann.tick)[1] == Snapshots.EMPTY,
                ofSeconds(5));
    }

    @Test
    void shouldSendOnlyTheHeaderWhileNothingMoves() {
        SimHost host = badHost("10.0.1.1");
        Ticket ticket = ticket("idler", matchmaker);
        Endpoint idler = host.builder(Arena.PROTOCOL).open();
        List<Integer> lengths = new ArrayList<>();
        idler.connect(ticket);
        host.every(Arena.TICK, () -> idler.poll((connection, message) -> lengths.add(message.length()), 64));

        sim.runUntil(() -> lengths.size() > 60, ofSeconds(20));

        assertThat(lengths).startsWith(8 + 5).endsWith(8, 8, 8);
    }

    @Test
    void shouldTurnAwayAPlayerFromAnotherMatchmaker() {
        join(badHost("10.0.1.1"), "ann", TokenIssuer.insecureFromSeed(3), annsScreen::add);

        sim.runUntil(() -> !annsScreen.isEmpty(), ofSeconds(20));

        assertThat(annsScreen.get(0)).startsWith("disconnected: token forged");
    }

    private SimHost badHost(String ip) {
        return sim.host(ip)
                .bothWays(link -> link.delay(ofMillis(40))
                        .loss(0.1)
                        .duplicate(0.02)
                        .reorder(0.05, ofMillis(30))
                        .rate(10_000_000, 100_000));
    }

    private Ticket ticket(String name, TokenIssuer issuer) {
        Token token = Token.of(name, ArenaServer.NAME, serverHost.wallClock(), ofMinutes(1));
        return issuer.issue(serverHost.address(7777), key.publicKey(), token);
    }

    private Bot join(SimHost host, String name, TokenIssuer issuer, Consumer<String> screen) {
        Bot bot = new Bot(host.builder(Arena.PROTOCOL), ticket(name, issuer), sim.random(), screen);
        host.every(Arena.TICK, bot::tick);
        return bot;
    }
}
