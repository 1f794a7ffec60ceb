package io.tickwire.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.tickwire.tools.cli.Cli;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands together, on loopback. */
class CommandsTest {
    private static final String SERVE = "serve --bind 127.0.0.1:0";

    @TempDir
    Path directory;

    @Test
    void shouldGetEveryReliableMessageBackThroughABadLink() throws IOException {
        try (Shell serve = Shell.start(SERVE);
                Shell proxy = Shell.start(
                        "proxy --bind 127.0.0.1:0 --delay 5ms --loss 15% --duplicate 5% --reorder 10%",
                        serve.address())) {
            JsonObject json =
                    load("--clients 8 --rate 100 --size 1500 --duration 1s --report", directory, proxy.address());

            assertThat(figures(
                            json,
                            "connected",
                            "disconnected",
                            "sent",
                            "received",
                            "duplicated",
                            "outOfOrder",
                            "corrupted"))
                    .containsExactly(8, 0, 800, 800, 0, 0, 0);
            assertThat(json.getAsJsonObject("traffic").get("datagramsLost").getAsInt())
                    .isPositive();
            assertThat(directory.resolve("index.html")).content().contains("passed", "native, encrypted");
        }
    }

    @Test
    void shouldLoseNoEchoUnderBackPressure() throws IOException {
        try (Shell serve = Shell.start(
                SERVE + " --plaintext --set channelQueueBytes=2000 --set maxMessageBytes=4000 --set windowBlocks=32")) {
            JsonObject json = load("--plaintext --clients 2 --rate 100000 --size 500 --duration 50ms", serve.address());

            assertThat(figures(json, "sent", "received")).containsExactly(10_000, 10_000);
        }
    }

    @Test
    void shouldRunAProfileWithClientsThatJoinOverTime() throws IOException {
        try (Shell serve = Shell.start(SERVE + " --plaintext")) {
            JsonObject flows = load(
                            "--plaintext --profile mmo --clients 4 --ramp-up 200ms --duration 500ms", serve.address())
                    .getAsJsonObject("flows");

            assertThat(figures(flows.getAsJsonObject("download"), "sent", "received"))
                    .containsExactly(4, 4);
            assertThat(figures(flows.getAsJsonObject("inputs"), "sent", "received"))
                    .containsExactly(20, 20);
        }
    }

    @Test
    void shouldSayWhyClientsWereRefusedAndCountItInTheMetrics() throws IOException {
        try (Shell serve = Shell.start(SERVE + " --max-connections 2 --metrics 0")) {
            Shell load = Shell.run("load --clients 3 --duration 100ms", serve.address());

            assertThat(load.status()).isEqualTo(Cli.FAILED);
            assertThat(load.err()).contains("trusting any server", "1 of 3 clients could not connect: server full");
            URI metrics = URI.create(serve.await("metrics at (http://127.0.0.1:\\S+)"));
            try (InputStream page = metrics.toURL().openStream()) {
                assertThat(new String(page.readAllBytes(), UTF_8))
                        .contains("# TYPE tickwire_connections gauge")
                        .contains("\ntickwire_joins_refused_total 1.0\n")
                        .contains("# HELP tickwire_joins_refused_total Clients turned away.\n")
                        .contains("\ntickwire_memory_in_use_bytes ", "# TYPE tickwire_unconnected_addresses gauge\n")
                        .contains("\ntickwire_closes_total{cause=\"timed_out\"} 0")
                        .contains("# TYPE tickwire_rtt_seconds histogram", "\ntickwire_loss_ratio_bucket{le=\"0.01\"} ")
                        .containsPattern("\ntickwire_cycle_time_seconds_count [1-9]");
            }
            assertThat(metrics.resolve("/health").toURL().openStream()).hasContent("ok\n");
            assertThat(((HttpURLConnection) metrics.resolve("/other").toURL().openConnection()).getResponseCode())
                    .isEqualTo(404);
        }
    }

    @Test
    void shouldReportAServerThatStopsInMidRun() {
        Shell load;
        try (Shell serve = Shell.start(SERVE + " --plaintext --verbose")) {
            load = Shell.start("load --plaintext --duration 1h", serve.address());
            serve.await("(connected)");
        }

        assertThat(load.status()).isEqualTo(Cli.FAILED);
        assertThat(load.err()).contains("the server is stopping");
    }

    @Test
    void shouldJoinOnceWithEachTicket() throws IOException {
        Path serverKey = directory.resolve("server.key");
        Path issuerKey = directory.resolve("issuer.key");
        String server = Shell.run("keygen", serverKey).out().strip();
        Path issuer = Files.writeString(
                directory.resolve("issuer.pub"),
                Shell.run("keygen --issuer", issuerKey).out());
        assertThat(Shell.run("keygen", serverKey).err()).contains("exists");
        assertThat(issuer).hasContent(Shell.run("keygen --show", issuerKey).out());
        assertThat(Shell.run("keygen --show", serverKey).out()).isEqualToIgnoringNewLines(server);
        if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(issuerKey)))
                    .isEqualTo("rw-------");
        }

        try (Shell serve = Shell.start(SERVE + " --server-name eu-1 --key", serverKey, "--issuer", issuer)) {
            Shell token = Shell.run(
                    "token --server-name eu-1 --player ann --count 2 --server-key " + server + " --issuer-key",
                    issuerKey,
                    serve.address());
            Path tickets = Files.writeString(directory.resolve("tickets"), token.out());

            assertThat(figures(load("--clients 2 --duration 50ms --ticket", tickets), "connected"))
                    .containsExactly(2);
            assertThat(Shell.run("load --ticket", tickets).err()).contains("token reused");
            assertThat(Shell.run("load --clients 3 --ticket", tickets).err()).contains("--count 3");
            assertThat(Shell.run("load --server-key", server, serve.address()).err())
                    .contains("token required");
        }
    }

    @Test
    void shouldCompareRepeatsOffAndOnInTheDemo() {
        Shell demo = Shell.run("demo --duration 1s --delay 20ms --loss 10%");

        assertThat(demo.status()).as("%s", demo).isZero();
        assertThat(demo.out()).contains("10% loss, each way", "round trip p99.9", "UDP bytes up per message");
        assertThat(demo.out()).containsPattern("in order +480 +480").containsPattern("repeated ahead of one +0 +[1-9]");
    }

    @Test
    void shouldPlayTheDemoThroughRareLossWithSpellsByDefault() {
        Shell demo = Shell.start("demo");
        demo.close();

        assertThat(demo.out()).contains("0.2% loss with a spell of 10% for 1s in every 8s");
    }

    @Test
    void shouldDrawNoConclusionFromADemoThatNeverConnected() {
        Shell demo = Shell.start("demo --loss 100%");
        demo.close();

        assertThat(demo.status()).isEqualTo(Cli.FAILED);
        assertThat(demo.out()).doesNotContain("round trip");
    }

    private JsonObject load(String options, Object... more) throws IOException {
        Path json = directory.resolve("load.json");
        Shell load = Shell.run(
                "load " + options,
                Stream.concat(Stream.of(more), Stream.of("--json", json)).toArray());
        assertThat(load.status()).as("%s", load).isZero();
        return JsonParser.parseString(Files.readString(json)).getAsJsonObject();
    }

    private static Stream<Integer> figures(JsonObject json, String... names) {
        return Stream.of(names).map(name -> json.get(name).getAsInt());
    }
}
