package io.tickwire.tools.example;

import static java.time.Duration.ofSeconds;

import io.tickwire.arena.Arena;
import io.tickwire.arena.BotMatch;
import io.tickwire.arena.Console;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The example game's {@link BotMatch} as a command. */
@Command(
        name = "example",
        subcommands = {ArenaServeCommand.class, WebCommand.class},
        description = "Run the example game with bots, and show what the first one sees.")
public final class ExampleCommand implements Job {
    @Option(names = "--bots", paramLabel = "N", description = "How many play. Default: ${DEFAULT-VALUE}.")
    private int botCount = 4;

    @Option(names = "--duration", paramLabel = "TIME", description = "How long they play. Default: 5s.")
    private Duration duration = ofSeconds(5);

    @Override
    public void run(Terminal terminal) {
        Failure.requireBetween("--bots", botCount, 1, Arena.MAX_PLAYERS);
        BotMatch.play(botCount, duration, console(terminal));
    }

    static Console console(Terminal terminal) {
        return new Console(terminal::println, terminal::warn, terminal::stopRequested);
    }
}
