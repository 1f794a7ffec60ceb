package io.tickwire.tools.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.tickwire.Key;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.arena.Agones;
import io.tickwire.arena.Arena;
import io.tickwire.arena.Lobby;
import io.tickwire.arena.Neighbour;
import io.tickwire.arena.ServerProcess;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.TextFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The example game's {@link ServerProcess} as a command. */
@Command(name = "serve", sortOptions = false, description = "Run the example game's server, alone or under Agones.")
final class ArenaServeCommand implements Job {
    private static final int MAX_MATCHES = 64;

    @Option(
            names = "--issuer",
            required = true,
            paramLabel = "KEY|FILE",
            description = "The matchmaker's public key. May be repeated.")
    private List<String> issuers = new ArrayList<>();

    @Option(names = "--bind", paramLabel = "HOST:PORT", description = "Where to listen. Default: 127.0.0.1:7777.")
    private InetSocketAddress bind = Addresses.parse("127.0.0.1:7777");

    @Option(
            names = "--key",
            paramLabel = "FILE",
            description = "The private key, which is made if the file is missing. Default: a new key for this run.")
    private @Nullable Path keyFile;

    @Option(
            names = "--server-name",
            paramLabel = "NAME",
            description = "The name that its tokens carry. Default: the GameServer's under Agones, or else arena-1.")
    private @Nullable String serverName;

    @Option(names = "--matches", paramLabel = "N", description = "How many run at once. Default: ${DEFAULT-VALUE}.")
    private int matchCount = 8;

    @Option(names = "--seats", paramLabel = "N", description = "Players in a match. Default: ${DEFAULT-VALUE}.")
    private int seatsPerMatch = Arena.MAX_PLAYERS;

    @Option(names = "--grace", paramLabel = "TIME", description = "How long play goes on after SIGTERM. Default: 20s.")
    private Duration grace = ofSeconds(20);

    @Option(names = "--map", paramLabel = "N", description = "Which map to make. Default: ${DEFAULT-VALUE}.")
    private long mapSeed = 1;

    @ArgGroup(exclusive = false)
    private @Nullable NeighbourOptions neighbour;

    @Option(
            names = "--agones-port",
            paramLabel = "PORT",
            defaultValue = "${env:AGONES_SDK_HTTP_PORT}",
            description = "The sidecar's port on localhost. Default: AGONES_SDK_HTTP_PORT, which Agones sets.")
    private @Nullable Integer agonesPort;

    @Option(
            names = "--idle",
            paramLabel = "TIME",
            description = "Under Agones, shut down once allocated and empty for this long. Default: 1m.")
    private Duration idle = ofMinutes(1);

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        Failure.requireBetween("--matches", matchCount, 1, MAX_MATCHES);
        Failure.requireBetween("--seats", seatsPerMatch, 1, Arena.MAX_PLAYERS);
        List<TokenIssuer.Public> matchmakers = issuers.stream()
                .flatMap(issuer -> TextFiles.valuesOf("--issuer", issuer, TokenIssuer.Public::parse).stream())
                .toList();
        Key key = keyFile == null ? Key.generate() : Key.loadOrCreate(keyFile);
        if (agonesPort == null) {
            process(ServerProcess.DEFAULT_NAME, key, matchmakers, terminal).runAlone();
            return;
        }
        Failure.requireBetween("--agones-port", agonesPort, 1, 65_535);
        try (Agones agones = ServerProcess.sidecar(agonesPort)) {
            process(agones.serverName(), key, matchmakers, terminal).runUnder(agones, idle);
        }
    }

    private ServerProcess process(
            String defaultName, Key key, List<TokenIssuer.Public> matchmakers, Terminal terminal) {
        String name = serverName == null ? defaultName : serverName;
        Lobby.Config config =
                new Lobby.Config(Addresses.resolve(bind), name, key, matchmakers, matchCount, seatsPerMatch);
        ServerProcess process = new ServerProcess(
                config,
                mapSeed,
                neighbour == null ? null : neighbour.toNeighbour(),
                grace,
                ExampleCommand.console(terminal));
        terminal.extendStopGrace(process.longestDrain());
        return process;
    }

    /** Picocli asks for all of these once one is given. */
    static final class NeighbourOptions {
        @Option(
                names = "--neighbour",
                required = true,
                paramLabel = "HOST:PORT",
                description = "The server that takes players who travel, and all of them after SIGTERM.")
        private InetSocketAddress address = new InetSocketAddress(0);

        @Option(names = "--neighbour-name", required = true, paramLabel = "NAME", description = "Its server name.")
        private String name = "";

        @Option(names = "--neighbour-key", required = true, paramLabel = "KEY|FILE", description = "Its public key.")
        private String key = "";

        @Option(
                names = "--issuer-key",
                required = true,
                paramLabel = "FILE",
                description = "The private key that signs the tickets for it.")
        private Path issuerKey = Path.of("");

        Neighbour toNeighbour() {
            Neighbour made = new Neighbour(
                    address,
                    name,
                    TextFiles.valuesOf("--neighbour-key", key, Key.Public::parse)
                            .get(0),
                    TokenIssuer.load(Failure.requireFile(issuerKey)),
                    InstantSource.system());
            Failure.requireBetween("the port of --neighbour", address.getPort(), 1, 65_535);
            Failure.requireBetween(
                    "the bytes of --neighbour-name", name.getBytes(UTF_8).length, 1, Token.MAX_NAME_BYTES);
            return made;
        }
    }
}
