package io.tickwire.tools.cli;

import io.tickwire.GatewayAddress;
import io.tickwire.Ticket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Names a gateway in a ticket. */
public final class GatewayOptions {
    @Option(
            names = "--gateway",
            paramLabel = "URL",
            description = "A gateway's https://HOST:PORT/NAME, for browsers and for networks that block UDP.")
    private @Nullable String url;

    @Option(
            names = "--gateway-hash",
            paramLabel = "HASH",
            split = ",",
            description = "The certificate hashes that a gateway without --cert prints.")
    private List<String> hashes = new ArrayList<>();

    public Ticket addTo(Ticket ticket) {
        if (url == null && !hashes.isEmpty()) {
            throw Failure.usage("--gateway-hash needs --gateway");
        }
        return url == null ? ticket : ticket.withGateway(GatewayAddress.of(url, hashes.toArray(String[]::new)));
    }
}
