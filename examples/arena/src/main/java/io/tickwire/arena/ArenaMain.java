package io.tickwire.arena;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.tickwire.Key;
import io.tickwire.TokenIssuer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a match of bots, or with arguments a server. */
public final class ArenaMain {
    private static final int MATCHES = 8;
    private static final long MAP_SEED = 1;
    private static final Duration GRACE = ofSeconds(20);
    private static final Duration IDLE = ofMinutes(1);

    private ArenaMain() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length == 0) {
            BotMatch.play(4, ofSeconds(5), new Console(System.out::println, System.err::println, () -> false));
        } else if (args.length == 3 && args[1].matches("\\d{1,5}")) {
            serve(new InetSocketAddress(args[0], Integer.parseInt(args[1])), TokenIssuer.Public.parse(args[2]));
        } else {
            System.err.println("usage: java -jar arena.jar [HOST PORT MATCHMAKER_PUBLIC_KEY]");
            System.exit(2);
        }
    }

    private static void serve(InetSocketAddress address, TokenIssuer.Public matchmaker)
            throws IOException, InterruptedException {
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> ended = new CompletableFuture<>();
        // The JVM halts as soon as its shutdown hooks return, so this one waits for the drain.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stop.set(true);
            ended.join();
        }));
        Console console = new Console(System.out::println, System.err::println, stop::get);
        String agonesPort = System.getenv("AGONES_SDK_HTTP_PORT");
        try (Agones agones = agonesPort == null ? null : ServerProcess.sidecar(Integer.parseInt(agonesPort))) {
            String name = agones == null ? ServerProcess.DEFAULT_NAME : agones.serverName();
            Lobby.Config config =
                    new Lobby.Config(address, name, Key.generate(), List.of(matchmaker), MATCHES, Arena.MAX_PLAYERS);
            ServerProcess process = new ServerProcess(config, MAP_SEED, null, GRACE, console);
            if (agones == null) {
                process.runAlone();
            } else {
                process.runUnder(agones, IDLE);
            }
        } finally {
            ended.complete(null);
        }
    }
}
