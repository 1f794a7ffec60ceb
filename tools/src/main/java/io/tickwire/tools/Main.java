package io.tickwire.tools;

import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.demo.DemoCommand;
import io.tickwire.tools.example.ExampleCommand;
import io.tickwire.tools.gateway.GatewayCommand;
import io.tickwire.tools.keys.KeygenCommand;
import io.tickwire.tools.keys.TokenCommand;
import io.tickwire.tools.load.LoadCommand;
import io.tickwire.tools.load.ReportCommand;
import io.tickwire.tools.packets.DecodeCommand;
import io.tickwire.tools.proxy.ProxyCommand;
import io.tickwire.tools.serve.ServeCommand;
import io.tickwire.tools.simulate.SimulateCommand;
import io.tickwire.tools.transfer.SendCommand;
import io.tickwire.tools.unconnected.DiscoverCommand;
import io.tickwire.tools.unconnected.MessageCommand;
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
            DemoCommand.class,
            ServeCommand.class,
            LoadCommand.class,
            SendCommand.class,
            MessageCommand.class,
            DiscoverCommand.class,
            GatewayCommand.class,
            ProxyCommand.class,
            SimulateCommand.class,
            ReportCommand.class,
            DecodeCommand.class,
            KeygenCommand.class,
            TokenCommand.class,
            ExampleCommand.class,
            BenchCommand.class,
            CommandLine.HelpCommand.class,
        })
public final class Main {
    /** Runs a command and exits with its status. */
    public static void main(String[] args) {
        Cli.exit(new Main(), args);
    }
}
