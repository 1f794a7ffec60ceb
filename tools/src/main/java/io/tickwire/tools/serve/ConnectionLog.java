package io.tickwire.tools.serve;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.ConnectionStats;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Terminal;
import picocli.CommandLine.Option;

/** Prints who comes and goes, and the counters at the end. */
final class ConnectionLog implements ServeFeature {
    @Option(
            names = "--verbose",
            description = "Print each connection as it opens and closes, and the counters at the end.")
    private boolean verbose;

    private Runnable printCounters = () -> {};

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        if (!verbose) {
            return next;
        }
        printCounters = () -> endpoint.counters().forEach((name, count) -> {
            if (count != 0) {
                terminal.println(name + " " + count);
            }
        });
        return new ForwardingHandler(next) {
            @Override
            public void onJoin(JoinRequest request) {
                request.token()
                        .ifPresent(token -> terminal.println(
                                Addresses.format(request.remoteAddress()) + " is " + token.playerId()));
                super.onJoin(request);
            }

            @Override
            public void onOpen(Connection connection) {
                terminal.println(Addresses.format(connection.remoteAddress()) + " connected");
                super.onOpen(connection);
            }

            @Override
            public void onClose(Connection connection, CloseReason reason) {
                ConnectionStats stats = connection.stats();
                terminal.line(
                        "%s %s; RTT %.1f ms, %d of %d datagrams lost",
                        Addresses.format(connection.remoteAddress()),
                        reason,
                        stats.rttNs() / 1e6,
                        stats.datagramsLost(),
                        stats.datagramsSent());
                super.onClose(connection, reason);
            }
        };
    }

    @Override
    public void stop() {
        printCounters.run();
    }
}
