package io.tickwire.tools.cli;

import io.tickwire.Ticket;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A mixin for commands that connect: where the server is, and why to trust it. */
public final class TrustOptions {
    @Option(names = "--plaintext", description = "Speak without encryption. The server must do the same.")
    private boolean plaintext;

    /** Returns the ticket that the options describe. The address may be null only if a ticket was given. */
    public Ticket ticket(@Nullable InetSocketAddress address, Terminal terminal) {
        if (address == null || !plaintext) {
            throw Failure.usage("give HOST:PORT and --plaintext");
        }
        return Ticket.plaintext(Addresses.destination(address));
    }
}
