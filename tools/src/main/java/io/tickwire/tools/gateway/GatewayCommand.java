package io.tickwire.tools.gateway;

import static java.time.Duration.ofSeconds;

import io.tickwire.gateway.Gateway;
import io.tickwire.gateway.GatewayLimits;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.SettingOptions;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.serve.Metrics;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** Runs a {@link Gateway} until stopped, and then drains it. */
@Command(
        name = "gateway",
        sortOptions = false,
        description = "Let players in by WebTransport and WebSocket, and relay for servers behind a NAT.")
public final class GatewayCommand implements Job {
    private static final long STOP_CHECK_MS = 50;

    @Option(
            names = "--bind",
            paramLabel = "HOST:PORT",
            description = "The UDP and TCP port. :PORT is every address. Default: 127.0.0.1:4433.")
    private InetSocketAddress bind = Addresses.parse("127.0.0.1:4433");

    @Option(
            names = "--server",
            paramLabel = "NAME=HOST:PORT",
            description = "Forward the path /NAME to this server. May be repeated.")
    private List<String> servers = new ArrayList<>();

    @Option(
            names = "--cert",
            paramLabel = "FILE",
            description = "A PEM certificate chain, read again when it changes. Default: a self-signed one.")
    private @Nullable Path certificateFile;

    @Option(names = "--key", paramLabel = "FILE", description = "The certificate's PEM private key.")
    private @Nullable Path keyFile;

    @Option(
            names = "--origin",
            paramLabel = "URL",
            description = "A site whose pages may connect, or *. May be repeated. Default: this host and localhost.")
    private List<String> origins = new ArrayList<>();

    @Option(
            names = "--drain",
            paramLabel = "TIME",
            description = "After SIGTERM, how long players may play on. Default: 25s.")
    private Duration drain = ofSeconds(25);

    @Mixin
    private final Metrics metrics = new Metrics();

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description = "Change a limit, as in maxSessions=2000. May be repeated.")
    private Map<String, String> limits = new LinkedHashMap<>();

    @Override
    public void run(Terminal terminal) throws InterruptedException {
        if (servers.isEmpty()) {
            throw Failure.usage("give at least one --server NAME=HOST:PORT");
        }
        try (Gateway gateway = builder().listen(Addresses.resolve(bind))) {
            for (String server : servers) {
                String[] parts = server.split("=", 2);
                if (parts.length != 2) {
                    throw Failure.usage("--server '" + server + "' is not NAME=HOST:PORT");
                }
                gateway.addServer(parts[0], Addresses.destination(address("--server", parts[1])));
            }
            metrics.serve(gateway::meters, gateway::isHealthy, terminal);
            terminal.extendStopGrace(drain);
            List<String> hashes = printHashes(gateway, List.of(), terminal);
            boolean stopped = terminal.stopRequested(); // From here on, a signal drains.
            terminal.println("listening on " + Addresses.format(gateway.localAddress()));
            for (; !stopped; stopped = terminal.stopRequested()) {
                Thread.sleep(STOP_CHECK_MS);
                hashes = printHashes(gateway, hashes, terminal);
            }
            drain(gateway, terminal);
        } finally {
            metrics.stop();
        }
    }

    private Gateway.Builder builder() {
        Gateway.Builder builder = Gateway.builder();
        if (certificateFile != null && keyFile != null) {
            builder.certificate(Failure.requireFile(certificateFile), Failure.requireFile(keyFile));
        } else if (certificateFile != null || keyFile != null) {
            throw Failure.usage("--cert and --key go together");
        }
        origins.forEach(builder::origin);
        SettingOptions.apply(limits, List.of(GatewayLimits.class), builder::set);
        return builder;
    }

    private static InetSocketAddress address(String option, String text) {
        try {
            return Addresses.parse(text);
        } catch (TypeConversionException e) {
            throw Failure.usage(option + ": " + e.getMessage());
        }
    }

    private static List<String> printHashes(Gateway gateway, List<String> printed, Terminal terminal) {
        List<String> hashes = gateway.certificateHashes();
        if (!hashes.equals(printed)) {
            terminal.println("certificate hash " + hashes.get(0));
            terminal.println("its successor's " + hashes.get(1));
        }
        return hashes;
    }

    private void drain(Gateway gateway, Terminal terminal) throws InterruptedException {
        gateway.drain();
        if (gateway.sessionCount() > 0) {
            terminal.println("draining: " + gateway.sessionCount() + " sessions have up to " + Units.show(drain));
        }
        long startNs = System.nanoTime();
        while (gateway.sessionCount() > 0 && System.nanoTime() - startNs < drain.toNanos()) {
            Thread.sleep(STOP_CHECK_MS);
        }
        gateway.counters().forEach((name, count) -> {
            if (count > 0) {
                terminal.println(name + " " + count);
            }
        });
    }
}
