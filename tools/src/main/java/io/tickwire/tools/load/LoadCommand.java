package io.tickwire.tools.load;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.tickwire.Endpoint;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.SettingOptions;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.TrustOptions;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.report.Report;
import io.tickwire.tools.serve.Echo;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Loads a server that {@code serve} runs. */
@Command(
        name = "load",
        sortOptions = false,
        description = "Load an echo server with many clients, and check and time every answer.")
public final class LoadCommand implements Job {
    @Parameters(arity = "0..1", paramLabel = "HOST:PORT", description = "The server. A ticket may stand in for it.")
    private @Nullable InetSocketAddress server;

    @Option(names = "--clients", paramLabel = "N", description = "Each has its own socket. Default: 1.")
    private int clients = 1;

    @Mixin
    private final TrafficOptions traffic = new TrafficOptions();

    @Option(names = "--duration", paramLabel = "TIME", description = "How long to measure. Default: 10s.")
    private Duration duration = ofSeconds(10);

    @Option(names = "--warmup", paramLabel = "TIME", description = "Send for this long before measuring. Default: 0.")
    private Duration warmUp = Duration.ZERO;

    @Option(
            names = "--ramp-up",
            paramLabel = "TIME",
            description = "Let the clients join over this time, before the warm-up. Default: all at once.")
    private Duration rampUp = Duration.ZERO;

    @Option(
            names = "--patience",
            paramLabel = "TIME",
            description = "At the end, give up on reliable answers when none has come for this long. Default: 15s.")
    private Duration patience = Plan.DEFAULT_PATIENCE;

    @Option(names = "--json", paramLabel = "FILE", description = "Write the figures as JSON.")
    private @Nullable Path json;

    @Option(names = "--report", paramLabel = "DIR", description = "Write an HTML page and histogram files.")
    private @Nullable Path reportDirectory;

    @Option(names = "--quiet", description = "Show no progress.")
    private boolean quiet;

    @Mixin
    private final TrustOptions trust = new TrustOptions();

    @Option(names = "--aes-gcm", description = "Ask for AES-GCM, which a server with allowAesGcm=true grants.")
    private boolean aesGcm;

    @Option(names = "--udt", description = "Speak UDT 4 in message mode, to serve --udt or any other UDT echo server.")
    private boolean udt;

    @Mixin
    private final SettingOptions settings = new SettingOptions();

    @Override
    public void run(Terminal terminal) throws IOException {
        Plan plan = new Plan(clients, traffic.flows(), rampUp, warmUp, duration, patience);
        Endpoint.Builder builder = Endpoint.builder(Echo.PROTOCOL).threading(Threading.CALLER);
        settings.applyTo(builder);
        Dialer dialer = dialer(terminal);
        prepareOutputs();
        Outcome outcome;
        try (Endpoint endpoint = builder.open()) {
            outcome = new LoadRun(plan, endpoint, dialer)
                    .run(terminal::stopRequested, quiet ? line -> {} : terminal::progress);
        }
        if (outcome.connected() > 0) {
            outcome.connections().print(terminal);
            terminal.println("");
            outcome.messages().print(terminal);
            terminal.println("");
            outcome.latencies().print(terminal);
        }
        if (json != null) {
            Files.writeString(json, outcome.json());
        }
        if (reportDirectory != null) {
            terminal.println("report: " + report(plan, outcome).write(reportDirectory));
        }
        if (!outcome.problems().isEmpty()) {
            throw Failure.of(String.join("; ", outcome.problems()));
        }
    }

    private Dialer dialer(Terminal terminal) {
        if (udt) {
            if (server == null || aesGcm || trust.namesKeys()) {
                throw Failure.usage("--udt needs HOST:PORT, and has no encryption, keys or tickets");
            }
            return new UdtDialer(Addresses.destination(server));
        }
        List<Ticket> tickets = trust.tickets(clients, server, terminal);
        return (endpoint, client) ->
                endpoint.connect(aesGcm ? tickets.get(client).withAesGcm() : tickets.get(client));
    }

    /** Fails before the run if its results would have nowhere to go. */
    private void prepareOutputs() throws IOException {
        if (reportDirectory != null) {
            Report.prepare(reportDirectory);
        }
        if (json != null && !Files.isWritable(json)) {
            Files.createDirectories(requireNonNull(json.toAbsolutePath().getParent()));
            Files.writeString(json, "");
            Files.delete(json);
        } else if (json != null && Files.isDirectory(json)) {
            throw Failure.usage("--json " + json + " is a directory");
        }
    }

    private String protection() {
        return trust.isPlaintext() ? "plaintext" : aesGcm ? "encrypted, asking for AES-GCM" : "encrypted";
    }

    private Report report(Plan plan, Outcome outcome) {
        Report report = new Report("tickwire load")
                .setting("server", server == null ? "from the ticket" : Addresses.format(server))
                .setting("wire", udt ? "UDT 4" : "native, " + protection())
                .setting("clients", clients)
                .setting("ramp-up", Units.show(rampUp))
                .setting("warm-up", Units.show(warmUp))
                .setting("duration", Units.show(duration));
        plan.flows().forEach(flow -> report.setting("flow " + flow.name(), flow.describe()));
        settings.values().forEach(report::setting);
        outcome.series().forEach(report::series);
        return report.setting("result", outcome.problems().isEmpty() ? "passed" : String.join("; ", outcome.problems()))
                .table(outcome.messages())
                .table(outcome.connections());
    }
}
