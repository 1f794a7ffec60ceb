package io.tickwire.tools.demo;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Channel;
import io.tickwire.Ticket;
import io.tickwire.load.ClientTraffic;
import io.tickwire.load.Load;
import io.tickwire.load.report.Report;
import io.tickwire.load.report.Series;
import io.tickwire.load.report.Table;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.load.EchoScenario;
import io.tickwire.tools.load.Flow;
import io.tickwire.tools.proxy.LossPattern;
import io.tickwire.tools.serve.Echo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs two {@link DemoMatch}s side by side and compares them. */
@Command(
        name = "demo",
        sortOptions = false,
        description = "Show what a bad link costs with repeats off and on, in about 15 seconds.")
public final class DemoCommand implements Job {
    static final Executor NEW_THREAD = task -> new Thread(task, "demo").start();

    private static final int TICKS_PER_SECOND = 60;
    private static final int MAX_MESSAGE_BYTES = 16_000;
    private static final int MAX_PLAYERS = 500;

    @Option(names = "--players", paramLabel = "N", description = "On each side. Default: ${DEFAULT-VALUE}.")
    private int players = 8;

    @Option(
            names = "--size",
            paramLabel = "BYTES",
            description = "Of each message; above 400 it gets parity. Default: ${DEFAULT-VALUE}.")
    private int messageBytes = 100;

    @Option(names = "--delay", paramLabel = "TIME", description = "Each way. Default: 50ms.")
    private Duration delay = ofMillis(50);

    @Option(
            names = "--loss",
            paramLabel = "SHARE",
            converter = Units.Share.class,
            description = "A steady loss each way, as in 5%%. Default: rare loss, with spells.")
    private @Nullable Double steadyLoss;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            description = "How long to measure, after a warm-up of half that. Default: 8s.")
    private Duration duration = ofSeconds(8);

    @Option(names = "--report", paramLabel = "DIR", description = "Write an HTML page and histogram files.")
    private @Nullable Path reportDirectory;

    @Override
    public void run(Terminal terminal) throws IOException {
        Failure.requireBetween("--players", players, 1, MAX_PLAYERS);
        Failure.requireBetween("--size", messageBytes, 100, MAX_MESSAGE_BYTES);
        if (duration.isZero()) {
            throw Failure.usage("--duration must be above 0");
        }
        var withoutRepeats = plan("repeats off", Echo.NO_REPEATS);
        var withRepeats = plan("repeats on", Echo.channel(Channel.Mode.RELIABLE_ORDERED));
        if (reportDirectory != null) {
            Report.prepare(reportDirectory);
        }
        String traffic = players + " players, each sending " + TICKS_PER_SECOND + " reliable ordered messages of "
                + messageBytes + " bytes a second, encrypted and echoed";
        String link = Units.show(delay) + " of delay and " + loss().describe() + ", each way, between real sockets";
        terminal.println("Traffic: " + traffic + ".");
        terminal.println("Link:    " + link + ".");
        terminal.println("Running it twice, side by side, for " + Units.show(duration.plus(warmUp())) + "...");

        var first = start(withoutRepeats, terminal, line -> {});
        var second = start(withRepeats, terminal, terminal.isInteractive() ? terminal::progress : line -> {});
        List<DemoMatch.Result> results =
                Stream.of(first, second).map(DemoCommand::await).toList();
        List<String> problems = results.stream()
                .flatMap(result -> result.outcome().problems().stream())
                .distinct()
                .toList();

        Table table = compare(results);
        if (results.stream().anyMatch(result -> result.outcome().sent() > 0)) {
            explain(table, terminal);
        }
        if (reportDirectory != null) {
            Report report = new Report("tickwire demo")
                    .verdict(problems)
                    .setting("traffic", traffic)
                    .setting("link", link)
                    .setting("duration", Units.show(duration));
            results.forEach(result -> result.outcome().series().forEach(report::series));
            terminal.println("report: " + report.table(table).write(reportDirectory));
        }
        if (!problems.isEmpty()) {
            throw Failure.of(String.join("; ", problems));
        }
    }

    private static void explain(Table table, Terminal terminal) {
        terminal.println("");
        table.print(terminal::println);
        terminal.println("");
        terminal.println(
                "Without repeats a loss costs a round trip, and holds up the messages behind it. With them, the");
        terminal.println(
                "default, copies or parity ride in the next datagrams, so a loss costs a tick and some bytes.");
        terminal.println(
                "The garbage is the JVM and the pools warming up and, on portable sockets (before JDK 21, or off");
        terminal.println("Linux), the address object that the JDK makes each time a server hears a different player.");
    }

    private LossPattern loss() {
        return steadyLoss == null ? LossPattern.SPELLS : LossPattern.steady(steadyLoss);
    }

    private Duration warmUp() {
        return duration.dividedBy(2);
    }

    private Function<Ticket, Load> plan(String name, Channel channel) {
        Flow flow = Flow.echoed(name, channel, TICKS_PER_SECOND, messageBytes);
        return ticket -> Load.of(new EchoScenario(List.of(flow), Flow::channel), client -> ticket)
                .clients(players)
                .warmUp(warmUp())
                .duration(duration);
    }

    private CompletableFuture<DemoMatch.Result> start(
            Function<Ticket, Load> plan, Terminal terminal, Consumer<String> progress) {
        return CompletableFuture.supplyAsync(
                () -> DemoMatch.run(plan, delay, loss(), terminal::stopRequested, progress), NEW_THREAD);
    }

    private static DemoMatch.Result await(CompletableFuture<DemoMatch.Result> trial) {
        try {
            return trial.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private static Table compare(List<DemoMatch.Result> results) {
        Table table = Table.of("Repeats off and on", "", "repeats off", "repeats on");
        BiConsumer<String, Function<DemoMatch.Result, Object>> row =
                (name, figure) -> table.row(name, figure.apply(results.get(0)), figure.apply(results.get(1)));
        for (double percentile : new double[] {50, 90, 99, 99.9, 100}) {
            row.accept(
                    "round trip " + (percentile == 100 ? "max" : "p" + Units.show(percentile)) + ", ms",
                    result ->
                            Series.showMillisAt(result.outcome().series().get(0).total(), percentile));
        }
        row.accept("messages sent", result -> result.outcome().sent());
        row.accept("came back whole and in order", result -> result.outcome().received());
        row.accept("players' datagrams lost", result -> traffic(result).datagramsLost());
        row.accept("resent after a loss", result -> traffic(result).blocksResent());
        row.accept("repeated ahead of one", result -> traffic(result).blocksRepeated());
        row.accept("parity frames sent", result -> traffic(result).paritySent());
        row.accept(
                "server's datagrams recovered by parity",
                result -> traffic(result).datagramsRecovered());
        row.accept(
                "UDP bytes up per message",
                result -> traffic(result).bytesSent()
                        / Math.max(1, result.outcome().sent()));
        row.accept(
                "garbage per message, players, bytes",
                result -> String.format(Locale.ROOT, "%.1f", result.playerGarbage()));
        row.accept(
                "garbage per message, server, bytes",
                result -> String.format(Locale.ROOT, "%.1f", result.serverGarbage()));
        return table;
    }

    private static ClientTraffic traffic(DemoMatch.Result result) {
        return result.outcome().traffic();
    }
}
