package io.tickwire.arena;

import static java.time.Duration.ofMinutes;

import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Plays the matchmaker, and runs bots on loopback. Halfway through, their server hands them to another. */
public final class BotMatch {
    private static final String SECOND_NAME = "arena-2";

    private BotMatch() {}

    /** Prints what the first bot sees. */
    public static void play(int botCount, Duration duration, Console console) {
        RandomGenerator random = new SplittableRandom();
        Key key = Key.generate();
        TokenIssuer matchmaker = TokenIssuer.generate();
        byte[] map = Arena.randomMap(random);
        Lobby first = newZone(ServerProcess.DEFAULT_NAME, key, matchmaker, map);
        Lobby second = newZone(SECOND_NAME, key, matchmaker, map);
        List<Bot> bots = new ArrayList<>();
        try (ArenaServer server = new ArenaServer(first);
                ArenaServer next = new ArenaServer(second)) {
            first.setNeighbour(
                    new Neighbour(next.address(), SECOND_NAME, key.publicKey(), matchmaker, InstantSource.system()));
            for (int number = 1; number <= botCount; number++) {
                Token token = Token.of("bot-" + number, ServerProcess.DEFAULT_NAME, Instant.now(), ofMinutes(1));
                Ticket ticket = matchmaker.issue(server.address(), key.publicKey(), token);
                bots.add(new Bot(
                        Endpoint.builder(Arena.PROTOCOL), ticket, random, number == 1 ? console.out() : line -> {}));
            }
            long startNs = System.nanoTime();
            boolean replaced = false;
            long ticks = duration.dividedBy(Arena.TICK);
            for (long tick = 0; tick < ticks && !console.stopRequested(); tick++) {
                LockSupport.parkNanos(startNs + tick * Arena.TICK.toNanos() - System.nanoTime());
                if (tick >= ticks / 2 && !replaced && bots.stream().allMatch(bot -> bot.snapshotCount > 0)) {
                    replaced = true;
                    first.closeDoors("this server is being replaced");
                }
                bots.forEach(Bot::tick);
            }
            show(bots.get(0), console);
        } finally {
            bots.forEach(bot -> bot.endpoint.close());
        }
    }

    private static Lobby newZone(String name, Key key, TokenIssuer matchmaker, byte[] map) {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Lobby.Config config =
                new Lobby.Config(anyPort, name, key, List.of(matchmaker.publicKey()), 1, Arena.MAX_PLAYERS);
        return new Lobby(Endpoint.builder(Arena.PROTOCOL), config, map);
    }

    private static void show(Bot bot, Console console) {
        if (!bot.connection.isOpen() || bot.snapshotCount == 0) {
            throw new IllegalStateException("the first bot was not in the game at the end");
        }
        String places = IntStream.of(bot.snapshots.at(bot.tick))
                .filter(cell -> cell != Snapshots.EMPTY)
                .mapToObj(cell -> "(" + cell % Arena.MAP_WIDTH + ", " + cell / Arena.MAP_WIDTH + ")")
                .collect(Collectors.joining(" "));
        console.println(
                bot.snapshotCount + " snapshots of " + bot.snapshotBytes / bot.snapshotCount + " bytes on average");
        console.println("at tick " + bot.tick + " the players are at " + places);
    }
}
