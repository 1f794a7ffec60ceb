package io.tickwire.tools.serve;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Ticket;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.TextFiles;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Sends each client on to another server, a fixed time after it connected. */
final class Redirector implements ServeFeature {
    private record Due(Connection connection, long atNs) {}

    @Option(
            names = "--redirect",
            paramLabel = "HOST:PORT",
            description = "Redirect each client to this server, whatever its key. With --plaintext, in plaintext.")
    private @Nullable InetSocketAddress address;

    @Option(
            names = "--redirect-ticket",
            paramLabel = "TICKET|FILE",
            description = "Redirect each client with this ticket. A file has a line for each client.")
    private @Nullable String ticketOrFile;

    @Option(
            names = "--redirect-after",
            paramLabel = "TIME",
            description = "How long a client stays first. Default: 1s.")
    private @Nullable Duration after;

    private final ServerKeys keys;
    private final Queue<Ticket> tickets = new ArrayDeque<>();
    private final Queue<Due> waiting = new ArrayDeque<>();

    Redirector(ServerKeys keys) {
        this.keys = keys;
    }

    @Override
    public void configure(Endpoint.Builder builder, Terminal terminal) {
        if (address != null && ticketOrFile != null) {
            throw Failure.usage("give only one of --redirect and --redirect-ticket");
        } else if (address != null) {
            tickets.add(keys.isPlaintext() ? Ticket.plaintext(address) : Ticket.trustingAnyServer(address));
        } else if (ticketOrFile != null) {
            tickets.addAll(TextFiles.valuesOf("--redirect-ticket", ticketOrFile, Ticket::parse));
        } else if (after != null) {
            throw Failure.usage("--redirect-after needs --redirect or --redirect-ticket");
        }
    }

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        if (tickets.isEmpty()) {
            return next;
        }
        long afterNs = Objects.requireNonNullElse(after, Duration.ofSeconds(1)).toNanos();
        return new ForwardingHandler(next) {
            @Override
            public void onOpen(Connection connection) {
                waiting.add(new Due(connection, endpoint.nanoTime() + afterNs));
                super.onOpen(connection);
            }

            @Override
            public void onRedirectFailed(Connection connection, CloseReason reason) {
                terminal.line("%s stays: %s", Addresses.format(connection.remoteAddress()), reason);
            }
        };
    }

    @Override
    public void afterPoll() {
        for (Due due = waiting.peek();
                due != null && due.connection.endpoint().nanoTime() - due.atNs >= 0;
                due = waiting.peek()) {
            waiting.remove();
            Ticket ticket = tickets.peek();
            if (ticket != null && due.connection.redirect(ticket) && ticket.signedToken().length > 0) {
                tickets.remove(); // A token is good for one join.
            }
        }
    }
}
