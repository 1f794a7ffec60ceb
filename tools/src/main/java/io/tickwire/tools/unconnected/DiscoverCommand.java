package io.tickwire.tools.unconnected;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.tickwire.Endpoint;
import io.tickwire.Threading;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.serve.Echo;
import io.tickwire.unconnected.DiscoveredServer;
import io.tickwire.unconnected.Unconnected;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Lists the servers that answer discovery. */
@Command(name = "discover", description = "List the servers on the local network, with their ping.")
public final class DiscoverCommand implements Job {
    private static final Duration STOP_CHECK = ofMillis(50);

    @Parameters(
            arity = "0..1",
            paramLabel = "HOST:PORT",
            description = "A broadcast, multicast or single address to ask.%nDefault: 255.255.255.255:7777.")
    private InetSocketAddress target = Addresses.parse("255.255.255.255:7777");

    @Option(names = "--duration", paramLabel = "TIME", description = "How long to listen. Default: 1s.")
    private Duration duration = ofSeconds(1);

    @Override
    public void run(Terminal terminal) {
        InetSocketAddress to = Addresses.destination(target);
        CompletableFuture<List<DiscoveredServer>> search;
        try (Endpoint endpoint =
                Endpoint.builder(Echo.PROTOCOL).threading(Threading.CALLER).open()) {
            search = Unconnected.on(endpoint, message -> {}).discover(to, duration);
            while (!search.isDone() && !terminal.stopRequested()) {
                endpoint.poll((connection, message) -> {}, 1, STOP_CHECK);
            }
        }
        List<DiscoveredServer> servers = resultOf(search);
        if (servers.isEmpty()) {
            throw Failure.of("no server answered at " + Addresses.format(to) + " in " + Units.show(duration));
        }
        for (DiscoveredServer server : servers) {
            terminal.line(
                    "%-21s %7.1f ms  %s",
                    Addresses.format(server.address()),
                    server.ping().toNanos() / 1e6,
                    Terminal.safe(new String(server.description(), UTF_8)));
        }
    }

    private static List<DiscoveredServer> resultOf(CompletableFuture<List<DiscoveredServer>> search) {
        try {
            return search.getNow(List.of());
        } catch (CompletionException failure) {
            throw Failure.of(
                    Cli.describe(requireNonNull(failure.getCause())) + "; is there a network with a route to it?");
        }
    }
}
