package io.tickwire.load;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.tickwire.Channel;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.tools.Shell;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.load.EchoScenario;
import io.tickwire.tools.load.Flow;
import io.tickwire.tools.serve.Echo;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadTest {
    private static final Action PING = new Action("ping", 100, Action.Answers.NONE);

    private final Shell serve = Shell.start("serve --plaintext --bind 127.0.0.1:0");
    private final Ticket ticket = Ticket.plaintext(Addresses.resolve(Addresses.parse(serve.address())));

    @AfterEach
    void stopServer() {
        serve.close();
    }

    @Test
    void shouldShareTheClientsAmongThreadsAndAddUpTheirFigures() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Set<Integer> numbers = ConcurrentHashMap.newKeySet();

        Outcome outcome = Load.of(echo(100), client -> {
                    threads.add(Thread.currentThread());
                    numbers.add(client);
                    return ticket;
                })
                .clients(7)
                .threads(3)
                .duration(ofMillis(100))
                .run();

        assertThat(threads).hasSize(3);
        assertThat(numbers).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6);
        assertThat(outcome.problems()).isEmpty();
        assertThat(List.of(
                        outcome.sent(),
                        outcome.received(),
                        outcome.series().get(0).total().getTotalCount()))
                .containsOnly(70L);
    }

    @Test
    void shouldFollowRedirectsWithEveryAnswerAndAllTheTraffic() {
        try (Shell first = Shell.start(
                "serve --plaintext --bind 127.0.0.1:0 --redirect-after 200ms --redirect " + serve.address())) {
            Ticket there = ticket.withAddress(Addresses.resolve(Addresses.parse(first.address())));
            Outcome outcome = Load.of(echo(100), client -> there)
                    .clients(5)
                    .duration(ofMillis(2000))
                    .run();

            assertThat(outcome.problems()).isEmpty();
            assertThat(outcome.connected()).isEqualTo(5);
            assertThat(outcome.redirected()).isEqualTo(5);
            assertThat(outcome.traffic().bytesSent()).isGreaterThan(outcome.sent() * 8);
            assertThat(outcome.json()).contains("connectMicros", "readyMicros", "redirectGapMicros");
        }
    }

    @Test
    void shouldFailTheRunButPlayOnWhenARedirectIsRefused() {
        try (Shell encrypted = Shell.start("serve --bind 127.0.0.1:0");
                Shell first = Shell.start(
                        "serve --plaintext --bind 127.0.0.1:0 --redirect-after 0s --redirect " + encrypted.address())) {
            Ticket there = ticket.withAddress(Addresses.resolve(Addresses.parse(first.address())));
            Outcome outcome = Load.of(echo(100), client -> there)
                    .clients(2)
                    .duration(ofMillis(2000))
                    .run();

            assertThat(outcome.problems()).singleElement().asString().startsWith("2 redirects failed: incompatible");
            assertThat(outcome.received()).isEqualTo(outcome.sent());
        }
    }

    @Test
    void shouldMakeNoGarbageForAMessage() {
        ThreadMXBean jvm = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Load load = Load.of(echo(1000), client -> ticket).clients(4).threads(1);
        long[] bytesBySlice = new long[5];
        long[] last = new long[2];
        Outcome outcome = load.stopWhen(() -> {
                    long bytes = jvm.getCurrentThreadAllocatedBytes();
                    if (load.phase() == Load.Phase.MEASURING) {
                        last[1] = last[1] == 0 ? System.nanoTime() : last[1];
                        bytesBySlice[(int) Math.min(4, (System.nanoTime() - last[1]) / 200_000_000)] += bytes - last[0];
                    }
                    last[0] = bytes;
                    return false;
                })
                .duration(ofMillis(1000))
                .run();

        // Pools and classes load now and then. The smallest object for each message would show in every slice.
        assertThat(outcome.received()).isEqualTo(4000);
        assertThat(LongStream.of(bytesBySlice).sorted().toArray()[1]).isLessThan(800 * 4);
    }

    @Test
    void shouldThrowWhatABotThrowsOnAnotherThread() {
        Load load = Load.of(
                        pinging(client -> {
                            if (client.number() == 1) {
                                throw new ArithmeticException("a bug");
                            }
                            return new Pinger(client, true);
                        }),
                        client -> ticket)
                .clients(2)
                .threads(2)
                .duration(ofMinutes(10));

        assertThatThrownBy(load::run).isInstanceOf(ArithmeticException.class).hasMessage("a bug");
    }

    @Test
    void shouldGoOnWithoutABotThatIsNeverReady() {
        Outcome outcome = Load.of(pinging(client -> new Pinger(client, client.number() == 0)), client -> ticket)
                .clients(2)
                .patience(ofMillis(100))
                .duration(ofMillis(50))
                .run();

        assertThat(outcome.problems())
                .containsExactly("1 of 2 clients could not connect: the bot was not ready within the patience of 0.1s");
        assertThat(outcome.sent()).isEqualTo(5);
        assertThatThrownBy(() -> outcome.roundTrip(PING, 99)).hasMessageContaining("no ping was answered");
    }

    @Test
    void shouldRunTheManualsScenarioFromAClassPath(@TempDir Path directory) throws IOException {
        String sample = Pattern.compile("```java\n(import.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/load-testing.md")))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1)
                .replace("Game.PROTOCOL", "io.tickwire.tools.serve.Echo.PROTOCOL")
                .replace("Game.INPUT", "io.tickwire.tools.serve.Echo.NO_REPEATS")
                .replace("Game.SNAPSHOT", "io.tickwire.tools.serve.Echo.NO_REPEATS");
        Path good = compile(sample, directory.resolve("good"));
        Path faulty = compile(sample.replace("new byte[4]", "new byte[1]"), directory.resolve("faulty"));
        String command = "load --plaintext --quiet --clients 2 --duration 100ms --scenario Walkers --class-path";

        Shell passed = Shell.run(command, good, serve.address());
        Shell failed = Shell.run(command, faulty, serve.address());

        assertThat(passed.status()).as("%s", passed).isZero();
        assertThat(passed.out()).containsPattern("move +6 +6 ");
        assertThat(failed.status()).isEqualTo(Cli.FAILED);
        assertThat(failed.err()).contains("Walkers failed", "IndexOutOfBounds", "Walkers.java:");
    }

    private static Path compile(String sample, Path directory) throws IOException {
        Path source = Files.writeString(Files.createDirectory(directory).resolve("Walkers.java"), sample);
        String[] arguments = {"-proc:none", "-cp", System.getProperty("java.class.path"), source.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
        return directory;
    }

    @Test
    void shouldNeedNothingOfTheCommandLine() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/main/java/io/tickwire/load"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file ->
                            assertThat(file).content().doesNotContain("io.tickwire.tools", "picocli", "org.apache"));
        }
    }

    private static Scenario echo(double perSecond) {
        Flow flow = Flow.echoed("echo", Echo.channel(Channel.Mode.RELIABLE_ORDERED), perSecond, 100);
        return new EchoScenario(List.of(flow), Flow::channel);
    }

    private static Scenario pinging(Function<LoadClient, LoadBot> bots) {
        return new Scenario() {
            @Override
            public Protocol protocol() {
                return Echo.PROTOCOL;
            }

            @Override
            public List<Action> actions() {
                return List.of(PING);
            }

            @Override
            public LoadBot newBot(LoadClient client) {
                return bots.apply(client);
            }
        };
    }

    private record Pinger(LoadClient client, boolean isReady) implements LoadBot {
        @Override
        public SendResult send(Action action, long sequence) {
            return client.connection().send(Echo.NO_REPEATS, new byte[1]);
        }

        @Override
        public void onMessage(Message message) {}
    }
}
