package io.tickwire.tools.example;

import io.tickwire.arena.Arena;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a {@link WebArena} and its {@link WebSite} until stopped. */
@Command(
        name = "web",
        sortOptions = false,
        description = "Run the example game, a gateway and bots, and serve a page from which a browser joins them.")
final class WebCommand implements Job {
    private static final long STOP_CHECK_MS = 50;

    @Option(names = "--port", paramLabel = "PORT", description = "The page's, or 0 for a free one. Default: 8080.")
    private int port = 8080;

    @Option(names = "--bots", paramLabel = "N", description = "How many play. Default: ${DEFAULT-VALUE}.")
    private int botCount = 7;

    @Option(
            names = "--page",
            paramLabel = "DIR",
            defaultValue = "${env:TICKWIRE_PAGE:-clients/web/target/arena}",
            description = "The page's files. Default: those that ./tickwire builds from clients/web.")
    private Path page = Path.of("");

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        Failure.requireBetween("--port", port, 0, 0xFFFF);
        Failure.requireBetween("--bots", botCount, 0, Arena.MAX_PLAYERS - 1);
        if (!Files.isRegularFile(page.resolve("index.html"))) {
            throw Failure.of(page + " has no index.html: run clients/web/build.sh, or name the page with --page");
        }
        try (WebArena arena = new WebArena(botCount);
                WebSite site = new WebSite(port, page, arena::ticketsFor)) {
            boolean stopped = terminal.stopRequested(); // From here on, a signal closes them.
            terminal.println("the gateway is at " + arena.gatewayUrl());
            terminal.println("open " + site.url());
            for (; !stopped; stopped = terminal.stopRequested()) {
                Thread.sleep(STOP_CHECK_MS);
            }
        }
    }
}
