package io.tickwire.tools.gateway;

import static java.time.Duration.ofSeconds;

import io.tickwire.TunnelKey;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    private static final Pattern RELAY = Pattern.compile("([^=]*)=(\\d{1,5}),(.+)");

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
            names = "--relay",
            paramLabel = "NAME=PORT,KEYFILE",
            description = "Let the server with this key dial in, and give it /NAME and this UDP port. May be repeated.")
    private List<String> relays = new ArrayList<>();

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
            names = "--proxy-from",
            paramLabel = "IP[/BITS]",
            split = ",",
            description = "Balancers that send a PROXY version 2 header.")
    private List<String> balancers = new ArrayList<>();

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
        if (servers.isEmpty() && relays.isEmpty()) {
            throw Failure.usage("give at least one --server NAME=HOST:PORT or --relay NAME=PORT,KEYFILE");
        }
        try (Gateway gateway = builder().listen(Addresses.resolve(bind))) {
            servers.forEach(server -> addServer(gateway, server));
            relays.forEach(relay -> addRelay(gateway, relay, terminal));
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
        balancers.forEach(builder::proxyProtocolFrom);
        SettingOptions.apply(limits, List.of(GatewayLimits.class), builder::set);
        return builder;
    }

    private static void addServer(Gateway gateway, String text) {
        String[] parts = text.split("=", 2);
        if (parts.length != 2) {
            throw Failure.usage("--server '" + text + "' is not NAME=HOST:PORT");
        }
        try {
            gateway.addServer(parts[0], Addresses.destination(Addresses.parse(parts[1])));
        } catch (TypeConversionException e) {
            throw Failure.usage("--server: " + e.getMessage());
        }
    }

    private static void addRelay(Gateway gateway, String text, Terminal terminal) {
        Matcher parts = RELAY.matcher(text);
        if (!parts.matches()) {
            throw Failure.usage("--relay '" + text + "' is not NAME=PORT,KEYFILE");
        }
        int port = Integer.parseInt(parts.group(2));
        Failure.requireBetween("--relay port", port, 0, 0xFFFF);
        TunnelKey key = TunnelKey.load(Failure.requireFile(Path.of(parts.group(3))));
        terminal.println(
                "relay " + parts.group(1) + " at " + Addresses.format(gateway.addRelay(parts.group(1), port, key)));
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
            terminal.println("draining for up to " + Units.show(drain) + "; sessions: " + gateway.sessionCount());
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
