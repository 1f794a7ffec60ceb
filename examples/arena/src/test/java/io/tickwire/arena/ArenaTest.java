package io.tickwire.arena;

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
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests a game as its author would: the real server and clients, on a bad network, in virtual time. */
class ArenaTest {
    private final Simulation sim = Simulation.withSeed(7);
    private final Key key = Key.insecureFromSeed(1);
    private final TokenIssuer matchmaker = TokenIssuer.insecureFromSeed(2);
    private final byte[] map = Arena.randomMap(sim.random());
    private final SimHost serverHost = sim.host("10.0.0.1");
    private final Lobby lobby = new Lobby(
            serverHost.builder(Arena.PROTOCOL),
            new Lobby.Config(serverHost.address(7777), "eu-1", key, List.of(matchmaker.publicKey()), 2, 2),
            map);
    private final List<String> annsScreen = new ArrayList<>();
    private int hostCount;

    @BeforeEach
    void startServer() {
        serverHost.every(Arena.TICK, lobby::tick);
        lobby.matches.forEach(match -> serverHost.every(Arena.TICK, match::tick));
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
                assertThat(ann.snapshots.at(ann.tick))
                        .isEqualTo(lobby.matches.get(0).snapshots.at(ann.tick));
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

    @Test
    void shouldFillOneMatchAfterAnotherAndKeepThemApart() {
        List<Client> clients =
                Stream.of("ann", "bob", "cat", "dan").map(this::play).toList();
        sim.runFor(ofSeconds(1));

        assertThat(clients.get(0).screen).contains("bob: hello").noneMatch(line -> line.startsWith("dan"));
        assertThat(clients.get(2).screen).contains("dan: hello").noneMatch(line -> line.startsWith("bob"));
        Bot cat = clients.get(2).bot;
        assertThat(cat.snapshots.at(cat.tick))
                .isEqualTo(lobby.matches.get(1).snapshots.at(cat.tick))
                .isNotEqualTo(lobby.matches.get(0).snapshots.at(cat.tick));
        assertThat(lastWords(connect(ticket("eve", matchmaker)))).startsWith("disconnected: server full");

        clients.get(1).bot.connection.close("bedtime");
        sim.runUntil(() -> clients.get(0).screen.contains("bob left"), ofSeconds(5));
        play("eve");
        sim.runUntil(() -> clients.get(0).screen.contains("eve: hello"), ofSeconds(5));
    }

    /** After one second the old connection still stands, and after twenty it has timed out. */
    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "20, false", "20, true"})
    void shouldGiveACrashedPlayerTheSameSeatAndPlace(int secondsAway, boolean full) {
        Client ann = play("ann");
        Client bob = play("bob");
        Client cat = play("cat");
        Client dan = play("dan");
        if (!full) {
            ann.bot.connection.close("bedtime");
        }
        sim.runFor(ofSeconds(2));
        dan.host.crash();
        sim.runFor(ofSeconds(secondsAway));
        int place = cat.cellOf(1);
        assertThat(place).isNotIn(Snapshots.EMPTY, Arena.SPAWN_CELL);

        Client danAgain = connect(ticket("dan", matchmaker));
        sim.runUntil(() -> cat.screen.contains("dan is back"), ofSeconds(10));
        long tickBack = cat.bot.tick;
        sim.runUntil(() -> cat.bot.tick > tickBack, ofSeconds(1));

        assertThat(cat.cellOf(1)).isEqualTo(place);
        sim.runUntil(() -> danAgain.bot.snapshotCount > 0, ofSeconds(30));
        sim.runUntil(() -> cat.cellOf(1) != place, ofSeconds(20));
        sim.runFor(Seats.HOLD.plusSeconds(2));
        assertThat(danAgain.bot.connection.isOpen()).isTrue();
        assertThat(cat.screen).contains("dan is back").doesNotContain("dan left");
        assertThat(bob.screen).noneMatch(line -> line.startsWith("dan"));
        assertThat(lobby.endpoint.connectionCount()).isEqualTo(full ? 4 : 3);
    }

    @Test
    void shouldHoldASeatAgainstNewcomersForAWhileOnly() {
        List<Client> clients =
                Stream.of("ann", "bob", "cat", "dan").map(this::play).toList();
        clients.get(1).host.crash();
        sim.runUntil(() -> lobby.endpoint.connectionCount() == 3, ofSeconds(15));
        assertThat(lastWords(connect(ticket("eve", matchmaker)))).endsWith("every seat is taken");

        sim.runUntil(() -> clients.get(0).screen.contains("bob left"), Seats.HOLD.plusSeconds(2));
        play("eve");

        sim.runUntil(() -> clients.get(0).screen.contains("eve: hello"), ofSeconds(5));
    }

    @Test
    void shouldReplaceTheOlderOfOnePlayersTwoConnections() {
        Client first = play("ann");
        Client second = play("ann");

        assertThat(lastWords(first)).contains("replaced");
        assertThat(second.bot.connection.isOpen()).isTrue();
        assertThat(lobby.seats.count()).isOne();
    }

    @Test
    void shouldKickAPlayerWhoSendsABadInputAndFreeTheSeat() {
        Client ann = play("ann");
        ann.bot.connection.send(Arena.SNAPSHOT, new byte[3]);

        assertThat(lastWords(ann)).contains("kicked (code " + Arena.KICK_BAD_MESSAGE + ")");
        assertThat(lobby.seats.count()).isZero();
    }

    @Test
    void shouldLetOnlyItsOwnPlayersInOnceTheDoorsAreClosed() {
        Client ann = play("ann");
        Client bob = play("bob");
        lobby.closeDoors("closing time");
        bob.host.crash();

        play("bob");

        assertThat(ann.screen).contains("closing time", "bob is back");
        assertThat(lastWords(connect(ticket("eve", matchmaker)))).isEqualTo("disconnected: refused: closing time");
    }

    @Test
    void shouldHandEveryPlayerToASuccessorWithTheirPlacesAndNoDownload() {
        List<Client> clients = Stream.of("ann", "bob", "cat").map(this::play).toList();
        sim.runFor(ofSeconds(3));
        clients.forEach(client -> client.screen.clear());
        Lobby successor = startNeighbour(map);
        Bot ann = clients.get(0).bot;
        Set<Integer> oldPlaces = new HashSet<>();

        lobby.closeDoors("deploying");
        for (int tick = 0; tick < 10; tick++) {
            oldPlaces.add(clients.get(0).cellOf(0));
            sim.runFor(Arena.TICK);
        }
        sim.runUntil(() -> lobby.endpoint.connectionCount() == 0, ofSeconds(10));

        assertThat(lobby.seats.count()).isZero();
        assertThat(successor.seats.count()).isEqualTo(3);
        for (Client client : clients) {
            assertThat(client.screen)
                    .contains("moved to another server")
                    .noneMatch(line -> line.startsWith("disconnected") || line.startsWith("downloading"));
        }
        Token annsToken = successor.matches.stream()
                .flatMap(match -> match.room.connections().stream())
                .map(connection -> connection.token().orElseThrow())
                .filter(token -> token.playerId().equals("ann"))
                .findFirst()
                .orElseThrow();
        assertThat(Neighbour.placeOn(Arrays.hashCode(map), annsToken).orElseThrow())
                .isIn(oldPlaces);
        long snapshots = ann.snapshotCount;
        sim.runFor(ofSeconds(1));
        assertThat(ann.snapshotCount).isGreaterThan(snapshots + 30);
        assertThat(successor.matches)
                .anyMatch(match -> Arrays.equals(match.snapshots.at(ann.tick), ann.snapshots.at(ann.tick)));
    }

    @Test
    void shouldAlsoHandOverAPlayerWhoIsStillDownloading() {
        Client ann = connect(ticket("ann", matchmaker));
        ann.host.downlink().rate(500_000, 20_000);
        sim.runUntil(() -> !ann.screen.isEmpty(), ofSeconds(20));
        startNeighbour(map);
        lobby.closeDoors("deploying");
        sim.runUntil(() -> ann.screen.contains("ann: hello"), ofSeconds(30));

        assertThat(ann.screen).containsSubsequence("moved to another server", "ann has the map");
        assertThat(ann.bot.map).isEqualTo(map);
        assertThat(lobby.endpoint.connectionCount()).isZero();
    }

    @Test
    void shouldAnswerACallToTravelAndSendTheNextZonesMap() {
        Client ann = play("ann");
        await(ann.bot.travel());
        byte[] otherMap = Arena.randomMap(sim.random());
        startNeighbour(otherMap);
        await(ann.bot.travel());
        sim.runUntil(() -> Arrays.equals(ann.bot.map, otherMap) && ann.bot.tick != Snapshots.NO_TICK, ofSeconds(30));

        assertThat(ann.screen)
                .containsSubsequence("travel: not possible", "travel: on your way", "moved to another server");

        ann.host.downlink().outage(ofSeconds(4));
        await(ann.bot.travel());
        assertThat(ann.screen).endsWith("travel: no answer in time");
    }

    @Test
    void shouldKeepAPlayerWhomTheNeighbourRefusesAndTryAgain() {
        Client ann = play("ann");
        Lobby successor = startNeighbour(map);
        successor.endpoint.stopAccepting("not ready");
        lobby.closeDoors("deploying");
        sim.runUntil(() -> ann.screen.contains("you stay here: refused: not ready"), ofSeconds(10));
        successor.endpoint.resumeAccepting();

        sim.runUntil(() -> ann.screen.contains("moved to another server"), ofSeconds(10));
    }

    private void await(CompletableFuture<Void> call) {
        sim.runUntil(call::isDone, ofSeconds(5));
    }

    private Lobby startNeighbour(byte[] itsMap) {
        SimHost host = sim.host("10.0.0.2");
        Lobby next = new Lobby(
                host.builder(Arena.PROTOCOL),
                new Lobby.Config(host.address(7777), "eu-2", key, List.of(matchmaker.publicKey()), 2, 2),
                itsMap);
        host.every(Arena.TICK, next::tick);
        next.matches.forEach(match -> host.every(Arena.TICK, match::tick));
        lobby.setNeighbour(
                new Neighbour(host.address(7777), "eu-2", key.publicKey(), matchmaker, serverHost::wallClock));
        return next;
    }

    private record Client(SimHost host, Bot bot, List<String> screen) {
        int cellOf(int seat) {
            return bot.snapshots.at(bot.tick)[seat];
        }
    }

    /** Joins from a new host, and waits until the player is in the game. */
    private Client play(String name) {
        Client client = connect(ticket(name, matchmaker));
        sim.runUntil(() -> client.screen.contains(name + ": hello"), ofSeconds(30));
        return client;
    }

    private Client connect(Ticket ticket) {
        SimHost host = badHost("10.0.2." + ++hostCount);
        List<String> screen = new ArrayList<>();
        Bot bot = new Bot(host.builder(Arena.PROTOCOL), ticket, sim.random(), screen::add);
        host.every(Arena.TICK, bot::tick);
        return new Client(host, bot, screen);
    }

    private String lastWords(Client client) {
        sim.runUntil(() -> client.screen.stream().anyMatch(line -> line.startsWith("disconnected")), ofSeconds(20));
        return client.screen.get(client.screen.size() - 1);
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
        Token token = Token.of(name, "eu-1", serverHost.wallClock(), ofMinutes(1));
        return issuer.issue(serverHost.address(7777), key.publicKey(), token);
    }

    private Bot join(SimHost host, String name, TokenIssuer issuer, Consumer<String> screen) {
        Bot bot = new Bot(host.builder(Arena.PROTOCOL), ticket(name, issuer), sim.random(), screen);
        host.every(Arena.TICK, bot::tick);
        return bot;
    }
}
