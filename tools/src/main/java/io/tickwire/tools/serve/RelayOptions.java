package io.tickwire.tools.serve;

import io.tickwire.Endpoint;
import io.tickwire.Sockets;
import io.tickwire.Tunnel;
import io.tickwire.TunnelKey;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How players reach {@code serve} by way of a gateway or a balancer. */
final class RelayOptions implements ServeFeature {
    @Option(
            names = "--tunnel",
            paramLabel = "HOST:PORT",
            description = "Dial out to this relay port of a gateway, and take its players.")
    private @Nullable InetSocketAddress relay;

    @Option(names = "--tunnel-key", paramLabel = "FILE", description = "From 'tickwire keygen --tunnel'.")
    private @Nullable Path keyFile;

    @Option(
            names = "--proxy-from",
            paramLabel = "IP[/BITS]",
            split = ",",
            description = "Balancers that put a PROXY version 2 header on each datagram.")
    private List<String> balancers = new ArrayList<>();

    @Override
    public void configure(Endpoint.Builder builder, Terminal terminal) {
        if (relay != null && keyFile != null) {
            builder.set(Sockets.TUNNELS, List.of(new Tunnel(relay, TunnelKey.load(Failure.requireFile(keyFile)))));
        } else if (relay != null || keyFile != null) {
            throw Failure.usage("--tunnel and --tunnel-key go together");
        }
        builder.set(Sockets.PROXY_PROTOCOL_FROM, balancers);
    }
}
