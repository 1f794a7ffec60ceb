package io.tickwire.tools.cli;

import io.tickwire.Key;
import io.tickwire.Ticket;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A mixin for commands that connect: why to trust the server, and what to show it. */
public final class TrustOptions {
    @Option(
            names = "--server-key",
            paramLabel = "KEY|FILE",
            description = "Talk only to the server with this public key.")
    private @Nullable String serverKey;

    @Option(
            names = "--ticket",
            paramLabel = "TICKET|FILE",
            description = "Join with what 'tickwire token' printed. A file has a line for each client.")
    private @Nullable String tickets;

    @Option(names = "--plaintext", description = "Speak without encryption. The server must do the same.")
    private boolean plaintext;

    @Mixin
    private final GatewayOptions gateway = new GatewayOptions();

    /** Tells whether the options name a key or a ticket. */
    public boolean namesKeys() {
        return serverKey != null || tickets != null;
    }

    public boolean isPlaintext() {
        return plaintext;
    }

    /** Returns the ticket that the options describe. A ticket option makes the address optional. */
    public Ticket ticket(@Nullable InetSocketAddress address, Terminal terminal) {
        return tickets(1, address, terminal).get(0);
    }

    /** Returns a ticket for each client. */
    public List<Ticket> tickets(int clients, @Nullable InetSocketAddress address, Terminal terminal) {
        if (Stream.of(serverKey != null, tickets != null, plaintext)
                        .filter(given -> given)
                        .count()
                > 1) {
            throw Failure.usage("give only one of --server-key, --ticket and --plaintext");
        }
        if (tickets != null) {
            return issued(TextFiles.valuesOf("--ticket", tickets, Ticket::parse), clients, address).stream()
                    .map(gateway::addTo)
                    .toList();
        }
        if (address == null) {
            throw Failure.usage("give the server's HOST:PORT, or --ticket");
        }
        return Collections.nCopies(clients, gateway.addTo(shared(Addresses.destination(address), terminal)));
    }

    private Ticket shared(InetSocketAddress address, Terminal terminal) {
        if (plaintext) {
            return Ticket.plaintext(address);
        }
        if (serverKey != null) {
            return Ticket.pinned(
                    address,
                    TextFiles.valuesOf("--server-key", serverKey, Key.Public::parse)
                            .get(0));
        }
        terminal.warn("trusting any server; pin its public key with --server-key");
        return Ticket.trustingAnyServer(address);
    }

    private static List<Ticket> issued(List<Ticket> given, int clients, @Nullable InetSocketAddress address) {
        boolean reusable = given.size() == 1 && given.get(0).signedToken().length == 0;
        if (given.size() < clients && !reusable) {
            throw Failure.usage("a ticket is good for one join, and --ticket has " + given.size() + " for " + clients
                    + " clients: make more with 'tickwire token --count " + clients + "'");
        }
        return IntStream.range(0, clients)
                .mapToObj(client -> given.get(reusable ? 0 : client))
                .map(ticket -> address == null ? ticket : ticket.withAddress(Addresses.destination(address)))
                .toList();
    }
}
