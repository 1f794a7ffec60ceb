package io.tickwire.tools.example;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;

import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.arena.Arena;
import io.tickwire.arena.ArenaServer;
import io.tickwire.arena.Bot;
import io.tickwire.arena.Lobby;
import io.tickwire.arena.Reservations;
import io.tickwire.arena.ServerProcess;
import io.tickwire.arena.TickThread;
import io.tickwire.gateway.Gateway;
import io.tickwire.tools.serve.Echo;
import io.tickwire.tools.serve.EchoHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;

/** What the example's page talks to, on loopback: a gateway to one match with bots, and to an echo server. */
final class WebArena implements AutoCloseable {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final int POLL_LIMIT = 1024;
    private static final Duration STOP_CHECK = ofMillis(50);

    private static final int MAP_WIDTH = (int) Math.sqrt(Arena.MAP_BYTES);

    /** The walls in one quarter of the room, as cells from its middle: left, top, right and bottom. */
    private static final int[][] WALLS = {
        {51, 0, 51, 35},
        {0, 35, 51, 35},
        {0, 20, 7, 21},
        {16, 8, 17, 15},
        {10, 14, 17, 15},
        {32, 0, 33, 5},
        {30, 19, 35, 24},
        {43, 12, 51, 13},
        {19, 29, 20, 35}
    };

    private final Key key = Key.generate();
    private final TokenIssuer matchmaker = TokenIssuer.generate();
    private final Gateway gateway = Gateway.builder().listen(ANY_PORT);
    private final Endpoint echo = Endpoint.builder(Echo.PROTOCOL).key(key).listen(ANY_PORT);
    private final Lobby lobby;
    private final ArenaServer server;
    private final List<Bot> bots;
    private final List<Thread> threads;

    WebArena(int botCount) {
        Lobby.Config config = new Lobby.Config(
                ANY_PORT, ServerProcess.DEFAULT_NAME, key, List.of(matchmaker.publicKey()), 1, Arena.MAX_PLAYERS);
        lobby = new Lobby(Endpoint.builder(Arena.PROTOCOL), config, room());
        server = new ArenaServer(lobby);
        gateway.addServer("arena", server.address());
        gateway.addServer("echo", echo.localAddress());
        bots = IntStream.rangeClosed(1, botCount)
                .mapToObj(number -> new Bot(
                        Endpoint.builder(Arena.PROTOCOL),
                        ticketFor("bot-" + number),
                        new SplittableRandom(),
                        line -> {}))
                .toList();
        threads = List.of(new TickThread("bots", () -> bots.forEach(Bot::tick)), new Thread(this::runEcho, "echo"));
        threads.forEach(Thread::start);
    }

    /** Returns a map with a room around the spawn that fits a screen, so that the bots stay in sight. */
    private static byte[] room() {
        byte[] map = new byte[Arena.MAP_BYTES];
        for (int cell = 0; cell < map.length; cell++) {
            int x = Math.abs(cell % MAP_WIDTH - MAP_WIDTH / 2);
            int y = Math.abs(cell / MAP_WIDTH - MAP_WIDTH / 2);
            for (int[] wall : WALLS) {
                if (x >= wall[0] && y >= wall[1] && x <= wall[2] && y <= wall[3]) {
                    map[cell] = 1;
                }
            }
        }
        return map;
    }

    private void runEcho() {
        EchoHandler handler = new EchoHandler();
        while (!Thread.currentThread().isInterrupted()) {
            echo.poll(handler, POLL_LIMIT, STOP_CHECK);
        }
    }

    URI gatewayUrl() {
        return gateway.address(WebSite.HOST, "arena").url().resolve("/");
    }

    /** Is empty if every seat is taken. At {@code health}, a visitor can accept the gateway's certificate. */
    Optional<Map<String, String>> ticketsFor(String player) {
        Ticket toArena = ticketFor(player).withGateway(gateway.address(WebSite.HOST, "arena"));
        Ticket toEcho =
                Ticket.pinned(echo.localAddress(), key.publicKey()).withGateway(gateway.address(WebSite.HOST, "echo"));
        return Reservations.reserve(lobby, player)
                .map(seat -> Map.of(
                        "arena", toArena.encode(),
                        "seat", seat.toString(),
                        "echo", toEcho.encode(),
                        "health", gatewayUrl() + "health"));
    }

    private Ticket ticketFor(String player) {
        Token token = Token.of(player, ServerProcess.DEFAULT_NAME, Instant.now(), ofMinutes(1));
        return matchmaker.issue(server.address(), key.publicKey(), token);
    }

    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
        bots.forEach(bot -> bot.endpoint.close());
        CloseHelper.closeAll(server, echo, gateway);
    }
}
