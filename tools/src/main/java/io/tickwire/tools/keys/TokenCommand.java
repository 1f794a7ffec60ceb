package io.tickwire.tools.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;

import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.GatewayOptions;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.TextFiles;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Does a matchmaker's job. */
@Command(
        name = "token",
        sortOptions = false,
        description = "Sign a connect token and print the ticket that carries it.")
public final class TokenCommand implements Job {
    private static final int MAX_COUNT = 60_000;

    @Parameters(paramLabel = "HOST:PORT", description = "Where the ticket sends the player.")
    private InetSocketAddress server = new InetSocketAddress(0);

    @Option(
            names = "--issuer-key",
            required = true,
            paramLabel = "FILE",
            description = "From 'tickwire keygen --issuer'.")
    private Path issuerKey = Path.of("");

    @Option(names = "--server-key", required = true, paramLabel = "KEY|FILE", description = "The server's public key.")
    private String serverKey = "";

    @Option(
            names = "--server-name",
            required = true,
            paramLabel = "NAME",
            description = "The one server that may take it.")
    private String serverName = "";

    @Option(names = "--player", required = true, paramLabel = "ID", description = "Who the player is.")
    private String player = "";

    @Option(names = "--data", paramLabel = "TEXT", description = "Application data, which the player can read.")
    private String data = "";

    @Option(names = "--lifetime", paramLabel = "TIME", description = "How long the player has to join. Default: 1m.")
    private Duration lifetime = ofMinutes(1);

    @Option(names = "--count", paramLabel = "N", description = "Print this many tickets, for players ID-1 to ID-N.")
    private int count = 1;

    @Mixin
    private final GatewayOptions gateway = new GatewayOptions();

    @Override
    public void run(Terminal terminal) {
        Failure.requireBetween("--count", count, 1, MAX_COUNT);
        if (server.getHostString().matches("[0.:]+")) {
            throw Failure.usage("a ticket needs the address that players reach, not " + Addresses.format(server));
        }
        Key.Public pinned =
                TextFiles.valuesOf("--server-key", serverKey, Key.Public::parse).get(0);
        TokenIssuer issuer = TokenIssuer.load(Failure.requireFile(issuerKey));
        for (int number = 1; number <= count; number++) {
            Token token = Token.of(count == 1 ? player : player + "-" + number, serverName, Instant.now(), lifetime);
            Ticket ticket = issuer.issue(server, pinned, token.withData(data.getBytes(UTF_8)));
            terminal.println(gateway.addTo(ticket).encode());
        }
    }
}
