package io.tickwire.tools;

import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.serve.ServeCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point, and the list of commands. */
@Command(
        name = "tickwire",
        description = "Tools for Tickwire, a reliable-UDP engine for game servers.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Cli.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            ServeCommand.class,
            BenchCommand.class,
            CommandLine.HelpCommand.class,
        })
public final class Main {
    /** Runs a command and exits with its status. */
    public static void main(String[] args) {
        Cli.exit(new Main(), args);
    }
}
