package io.tickwire.tools.example;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.arena.Agones;
import io.tickwire.arena.Arena;
import io.tickwire.arena.ArenaServer;
import io.tickwire.arena.Bot;
import io.tickwire.arena.Lobby;
import io.tickwire.arena.TickThread;
import io.tickwire.tools.Main;
import io.tickwire.tools.Shell;
import io.tickwire.tools.cli.Addresses;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The example's life as one server of a fleet, on real sockets and beside a stand-in for Agones' sidecar. */
class FleetTest {
    private static final String PUBLIC_KEY = "agones.dev/sdk-public-key";

    private final SidecarStandIn sidecar;
    private final TokenIssuer matchmaker = TokenIssuer.generate();
    private final List<Bot> bots = new ArrayList<>();

    FleetTest() throws IOException {
        sidecar = new SidecarStandIn();
    }

    @AfterEach
    void stop() {
        bots.forEach(bot -> bot.endpoint.close());
        sidecar.close();
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void shouldStartFromTheManifestAndDrainOnSigterm(@TempDir Path directory) throws IOException, InterruptedException {
        Path issuer = Files.writeString(directory.resolve("issuer.pub"), matchmaker.publicKey() + "\n");
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "example",
                "serve"));
        command.addAll(List.of(manifest("args: \\[\"(.*)\"]").split("\", \"")));
        command.set(command.indexOf(":" + manifest("containerPort: (\\d+)")), "127.0.0.1:0");
        command.set(command.indexOf(manifest("mountPath: (\\S+)") + "/issuer.pub"), issuer.toString());
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("AGONES_SDK_HTTP_PORT", Integer.toString(sidecar.port()));
        Process process = builder.start();
        try (BufferedReader out = process.inputReader()) {
            String line = out.lines()
                    .filter(text -> text.contains("listening on"))
                    .findFirst()
                    .orElseThrow();
            InetSocketAddress address = Addresses.parse(line.substring(line.lastIndexOf(' ') + 1));
            Key.Public key = allocate();
            List<String> ann = join("ann", address, key);
            await(() -> ann.contains("ann: hello"));

            process.toHandle().destroy();

            await(() -> ann.contains("the server is shutting down"));
            List<String> bob = join("bob", address, key);
            await(() -> bob.contains("disconnected: refused: the server is shutting down"));
            int pings = sidecar.count("POST /health");
            long snapshots = bots.get(0).snapshotCount;
            await(() -> sidecar.count("POST /health") > pings && bots.get(0).snapshotCount > snapshots + 10);
            assertThat(sidecar.state()).isEqualTo("Allocated");

            bots.get(0).connection.close("good game");

            await(() -> !process.isAlive());
            assertThat(process.waitFor()).isZero();
            assertThat(sidecar.state()).isEqualTo("Shutdown");
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void shouldGiveTheDrainLessTimeThanKubernetesGivesThePod() throws IOException {
        Duration drain =
                ofSeconds(Long.parseLong(manifest("\"--grace\", \"(\\d+)s\""))).plus(ArenaServer.FAREWELL);

        assertThat(drain).isLessThan(ofSeconds(Long.parseLong(manifest("terminationGracePeriodSeconds: (\\d+)"))));
    }

    @Test
    void shouldSendOffWhoeverStillPlaysWhenTheGraceIsOver() {
        Shell server = serve("--grace 100ms --server-name " + SidecarStandIn.SERVER_NAME);
        List<String> ann;
        try (server) {
            ann = join(
                    "ann", Addresses.parse(server.address()), Key.Public.parse(server.await("public key (\\S+)\\s")));
            await(() -> ann.contains("ann: hello"));
        }

        await(() -> ann.stream().anyMatch(line -> line.contains("the server has shut down")));
        assertThat(server.status()).isZero();
    }

    @Test
    void shouldGiveItselfBackOnceAllocatedAndEmptyButNotWhileItWaitsReady() {
        try (Shell server = serve("--idle 10ms --agones-port " + sidecar.port())) {
            await(() -> sidecar.state().equals("Ready"));
            LockSupport.parkNanos(ofMillis(200).toNanos());
            assertThat(server.out()).doesNotContain("draining");

            allocate();

            await(() -> sidecar.state().equals("Shutdown"));
        }
    }

    @Test
    void shouldPingOnlyWhileHealthyAndOutlastASidecarThatFails() {
        AtomicBoolean healthy = new AtomicBoolean();
        List<String> warnings = new CopyOnWriteArrayList<>();
        try (Agones agones = new Agones(sidecar.port(), Duration.ZERO)) {
            sidecar.failNext(3);
            agones.startHeartbeat(ofMillis(5), healthy::get, warnings::add);
            await(() -> warnings.size() == 3);
            assertThat(warnings).allMatch(line -> line.contains("/gameserver answered 503"));
            assertThat(sidecar.count("POST /health")).isZero();

            healthy.set(true);

            await(() -> sidecar.count("POST /health") > 1);
        }
    }

    @Test
    void shouldWaitForASidecarThatIsStartingAndNameOneThatStaysBroken() throws IOException, InterruptedException {
        try (Agones patient = new Agones(sidecar.port(), ofMinutes(1));
                Agones hasty = new Agones(sidecar.port(), Duration.ZERO)) {
            sidecar.failNext(3);

            assertThatIOException().isThrownBy(hasty::ready).withMessageContaining("/ready answered 503");
            assertThat(patient.serverName()).isEqualTo(SidecarStandIn.SERVER_NAME);
        }
    }

    @Test
    void shouldBeUnhealthyOnceItsEngineHasStopped() {
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Lobby lobby = new Lobby(
                Endpoint.builder(Arena.PROTOCOL),
                new Lobby.Config(anyPort, "eu-1", Key.generate(), List.of(matchmaker.publicKey()), 2, 2),
                new byte[Arena.MAP_BYTES]);
        try (ArenaServer server = new ArenaServer(lobby)) {
            await(server::isHealthy);

            lobby.endpoint.close();

            assertThat(server.isHealthy()).isFalse();
        }
    }

    @Test
    void shouldShowATickThatHangs() {
        AtomicBoolean hangs = new AtomicBoolean(true);
        TickThread thread = new TickThread("match", () -> await(() -> !hangs.get()));
        thread.start();
        try {
            await(() -> !thread.hasTickedWithin(ofMillis(100)));
            hangs.set(false);
            await(() -> thread.hasTickedWithin(ofMillis(100)));
        } finally {
            hangs.set(false);
            thread.interrupt();
        }
    }

    private Shell serve(String options) {
        return Shell.start(
                "example serve --bind 127.0.0.1:0 --matches 2 " + options + " --issuer", matchmaker.publicKey());
    }

    /** Acts as the matchmaker, which learns the server's key from the allocation. */
    private Key.Public allocate() {
        await(() -> sidecar.state().equals("Ready"));
        return Key.Public.parse(requireNonNull(sidecar.allocate().get(PUBLIC_KEY)));
    }

    /** Returns the player's screen. */
    private List<String> join(String name, InetSocketAddress address, Key.Public key) {
        List<String> screen = new ArrayList<>();
        Token token = Token.of(name, SidecarStandIn.SERVER_NAME, Instant.now(), ofMinutes(1));
        bots.add(new Bot(
                Endpoint.builder(Arena.PROTOCOL),
                matchmaker.issue(address, key, token),
                new SplittableRandom(1),
                screen::add));
        return screen;
    }

    /** Lets the bots play until the condition holds. */
    private void await(BooleanSupplier condition) {
        long deadlineNs = System.nanoTime() + ofSeconds(30).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(deadlineNs - System.nanoTime()).as("time left").isPositive();
            bots.forEach(Bot::tick);
            LockSupport.parkNanos(Arena.TICK.toNanos());
        }
    }

    private static String manifest(String regex) throws IOException {
        Matcher match = Pattern.compile(regex).matcher(Files.readString(Path.of("../examples/agones/fleet.yaml")));
        assertThat(match.find()).as(regex).isTrue();
        return match.group(1);
    }
}
