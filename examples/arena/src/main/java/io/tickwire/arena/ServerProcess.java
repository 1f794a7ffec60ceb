package io.tickwire.arena;

import static java.time.Duration.ofSeconds;

import io.tickwire.Endpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A server's life from start to SIGTERM, alone or as one of an Agones fleet. */
public final class ServerProcess {
    public static final String DEFAULT_NAME = "arena-1";

    private static final Duration HEARTBEAT = ofSeconds(1);
    private static final Duration SIDECAR_PATIENCE = ofSeconds(30);
    private static final long CHECK_MS = 50;

    private final Lobby.Config config;
    private final long mapSeed;
    private final @Nullable Neighbour neighbour;
    private final Duration grace;
    private final Console console;

    /**
     * Describes a server.
     *
     * @param mapSeed is the same on servers that have the same map
     * @param neighbour takes the players who travel, and all of them when this server stops
     * @param grace how long play goes on once the server is told to stop
     */
    public ServerProcess(
            Lobby.Config config, long mapSeed, @Nullable Neighbour neighbour, Duration grace, Console console) {
        this.mapSeed = mapSeed;
        this.neighbour = neighbour;
        this.config = config;
        this.grace = grace;
        this.console = console;
    }

    /** Returns the longest time from a stop request to the end of a run. */
    public Duration longestDrain() {
        return grace.plus(ArenaServer.FAREWELL);
    }

    public void runAlone() throws InterruptedException {
        try (ArenaServer server = start()) {
            playUntil(console::stopRequested, server);
        }
    }

    /** Also gives the server back to the fleet once it has been allocated and empty for {@code idle}. */
    public void runUnder(Agones agones, Duration idle) throws IOException, InterruptedException {
        try (ArenaServer server = start()) {
            agones.startHeartbeat(HEARTBEAT, server::isHealthy, console.warnings());
            // The matchmaker pins this key in its tickets, so it must show before the server can be allocated.
            agones.annotate("public-key", config.key().publicKey().toString());
            agones.ready();
            BooleanSupplier abandoned = holdsFor(idle, () -> agones.isAllocated() && server.isEmpty());
            playUntil(() -> console.stopRequested() || abandoned.getAsBoolean(), server);
            agones.shutdown();
            // Kubernetes may restart a container that ends before it is told to.
            await(console::stopRequested);
        }
    }

    public static Agones sidecar(int port) {
        return new Agones(port, SIDECAR_PATIENCE);
    }

    private ArenaServer start() {
        Lobby lobby =
                new Lobby(Endpoint.builder(Arena.PROTOCOL), config, Arena.randomMap(new SplittableRandom(mapSeed)));
        if (neighbour != null) {
            lobby.setNeighbour(neighbour);
        }
        ArenaServer server = new ArenaServer(lobby);
        String host = server.address().getHostString();
        console.println("public key " + config.key().publicKey());
        console.println(config.name() + " is listening on " + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + server.address().getPort());
        return server;
    }

    private void playUntil(BooleanSupplier over, ArenaServer server) throws InterruptedException {
        await(() -> over.getAsBoolean() || !server.isAlive());
        if (!server.isAlive()) {
            throw new IllegalStateException("one of the server's threads has died");
        }
        console.println("draining for up to " + grace.toSeconds() + " s");
        server.drain(grace);
        console.println("drained");
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(CHECK_MS);
        }
    }

    /** Returns a condition that is true once {@code condition} has been true at every look for {@code time}. */
    private static BooleanSupplier holdsFor(Duration time, BooleanSupplier condition) {
        return new BooleanSupplier() {
            private long sinceNs = System.nanoTime();

            @Override
            public boolean getAsBoolean() {
                if (!condition.getAsBoolean()) {
                    sinceNs = System.nanoTime();
                    return false;
                }
                return System.nanoTime() - sinceNs >= time.toNanos();
            }
        };
    }
}
