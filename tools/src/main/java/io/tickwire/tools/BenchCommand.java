package io.tickwire.tools;

import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * Lists {@code bench} in the help. The launcher hands that command to the benchmarks' jar, so this runs only without.
 */
@Command(name = "bench", description = "Compare Tickwire with other transports.")
final class BenchCommand implements Job {
    @CommandLine.Unmatched
    private List<String> ignored = new ArrayList<>();

    @Override
    public void run(Terminal terminal) {
        throw Failure.usage("bench is not in this jar: run ./tickwire bench from a checkout, or tickwire-perf.jar");
    }
}
