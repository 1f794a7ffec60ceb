package io.tickwire.perf;

import static java.util.Objects.requireNonNull;

import io.tickwire.load.report.Report;
import io.tickwire.load.report.Table;
import io.tickwire.perf.peer.Peer;
import io.tickwire.perf.rig.Jvm;
import io.tickwire.perf.rig.Trial;
import io.tickwire.perf.rig.Workload;
import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the comparison. Within a workload the peers take turns, so that a slow minute falls on all of them. */
@Command(
        name = "tickwire bench",
        description = "Runs the same workloads on Tickwire and on other transports, over loopback.",
        mixinStandardHelpOptions = true,
        versionProvider = Cli.Version.class,
        sortOptions = false,
        subcommands = MicroCommand.class,
        showDefaultValues = true,
        footer = {
            "",
            "Peers: tickwire, bare, tcp, aeron, quic, kcp. Plain 'tickwire' is plaintext on DatagramChannel, run by"
                    + " its caller. Add +chacha or +aes for a cipher, +thread for the agent's own thread, +fast for"
                    + " the Linux fast path, +defaults for every default, +other-jdk, +baseline, or"
                    + " +SETTING=NUMBER. In ping-pong, +sleep makes any peer block in its caller's thread, and"
                    + " quic+thread has an event loop of its own."
        })
public final class Bench implements Job {
    @Option(
            names = {"-w", "--workloads"},
            split = ",",
            paramLabel = "NAME",
            description = "Which to run; all unless given.")
    private List<String> workloadNames = new ArrayList<>();

    @Option(
            names = {"-p", "--peers"},
            split = ",",
            paramLabel = "PEER",
            description = "Whom to run, in place of each workload's usual peers. Ratios are to the first.")
    private List<String> peerNames = new ArrayList<>();

    @Option(
            names = "--warmup",
            paramLabel = "TIME",
            defaultValue = "30s",
            description = "The longest warm-up. It ends sooner once the compilers are done.")
    private Duration warmup = Duration.ZERO;

    @Option(
            names = "--duration",
            paramLabel = "TIME",
            defaultValue = "3s",
            description = "Measured time in each trial.")
    private Duration duration = Duration.ZERO;

    @Option(names = "--repeats", paramLabel = "N", description = "Trials of each workload on each peer.")
    private int repeats = 3;

    @Option(names = "--report", paramLabel = "DIR", description = "Where the results, histograms and logs go.")
    private Path directory = Path.of("target", "bench");

    @Option(
            names = "--other-jdk",
            paramLabel = "DIR",
            description = "An older JDK, for peers marked +other-jdk, and for Aeron when this one is 25 or later.")
    private @Nullable Path otherJdk;

    @Option(
            names = "--baseline",
            paramLabel = "JAR",
            description = "Another build's tickwire.jar, for peers marked +baseline.")
    private @Nullable Path baseline;

    @Option(
            names = "--jvm-flag",
            paramLabel = "FLAG",
            description = "A flag for each trial's JVMs, such as a profiler's.")
    private List<String> jvmFlags = new ArrayList<>();

    @Option(names = "--list", description = "List the workloads with their usual peers.")
    private boolean list;

    public static void main(String[] args) {
        Cli.exit(new Bench(), args);
    }

    @Override
    public void run(Terminal terminal) throws IOException, InterruptedException {
        if (list) {
            for (Workload workload : Workload.values()) {
                terminal.line("%-12s %s", workload.label(), workload.description());
                terminal.line("%-12s %s", "", workload.usualPeers());
            }
            return;
        }
        Failure.requireBetween("--repeats", repeats, 1, 1000);
        Failure.requireBetween("--duration in ms", duration.toMillis(), 100, 600_000);
        Map<Workload, List<Peer>> plan = plan(terminal);
        Report.prepare(directory.resolve("trials"));
        Results results = new Results();
        for (Map.Entry<Workload, List<Peer>> entry : plan.entrySet()) {
            for (int repeat = 1; repeat <= repeats; repeat++) {
                for (Peer peer : entry.getValue()) {
                    if (!terminal.stopRequested()) {
                        runTrial(entry.getKey(), peer, repeat, results, terminal);
                    }
                }
            }
        }
        String processor = Reports.processor();
        String openSsl = Reports.openSsl();
        Map<String, String> settings = new LinkedHashMap<>(Map.of("processor", processor));
        settings.put(
                "trials",
                "%d of %d ms each, after a warm-up of at most %d ms"
                        .formatted(repeats, duration.toMillis(), warmup.toMillis()));
        settings.put("OpenSSL", openSsl);
        terminal.line("%s, JDK %s, OpenSSL %s", processor, Runtime.version(), openSsl);
        terminal.println("");
        for (Table table : Tables.of(results)) {
            terminal.println(table.title());
            table.print(terminal::println);
            terminal.println("");
        }
        if (baseline != null) {
            settings.put("baseline", baseline.toString());
        }
        List<String> problems = new ArrayList<>();
        if (terminal.stopRequested()) {
            problems.add("stopped early");
        } else if (results.failureCount() > 0) {
            problems.add(results.failureCount() + " of the trials failed");
        }
        terminal.println("report: " + Reports.write(directory, settings, results, problems));
        if (!problems.isEmpty()) {
            throw Failure.of(problems.get(0));
        }
    }

    private Map<Workload, List<Peer>> plan(Terminal terminal) {
        if (otherJdk != null && !Files.isDirectory(otherJdk.resolve("bin"))) {
            throw Failure.usage("--other-jdk " + otherJdk + " is not a JDK: it has no bin folder");
        }
        if (baseline != null) {
            requireEngine(Failure.requireFile(baseline));
        }
        List<Peer> named = peerNames.stream().map(Peer::parse).distinct().toList();
        Set<String> skipped = new LinkedHashSet<>();
        Map<Workload, List<Peer>> plan = new EnumMap<>(Workload.class);
        for (Workload workload : workloadNames.isEmpty()
                ? List.of(Workload.values())
                : workloadNames.stream().map(Workload::parse).toList()) {
            List<Peer> peers = new ArrayList<>();
            for (Peer peer : named.isEmpty() ? workload.usualPeers() : named) {
                obstacle(workload, peer)
                        .ifPresentOrElse(reason -> skipped.add(peer + " " + reason), () -> peers.add(peer));
            }
            plan.put(workload, peers);
        }
        if (plan.values().stream().allMatch(List::isEmpty)) {
            throw Failure.usage("nothing to run: " + String.join("; ", skipped));
        }
        skipped.forEach(reason -> terminal.warn("skipped: " + reason));
        return plan;
    }

    /** Without these classes a baseline would quietly be this build. */
    private static void requireEngine(Path jar) {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            if (zip.getEntry("io/tickwire/Endpoint.class") != null
                    && zip.getEntry("io/tickwire/tools/Main.class") != null) {
                return;
            }
        } catch (IOException e) {
            throw Failure.usage("--baseline " + jar + " is not a jar: " + Cli.describe(e));
        }
        throw Failure.usage("--baseline " + jar + " lacks the engine or the tools: give tools/target/tickwire.jar");
    }

    private Optional<String> obstacle(Workload workload, Peer peer) {
        if (!workload.suits(peer)) {
            return Optional.of("does not take part in " + workload.label());
        }
        if (peer.isBaseline() && baseline == null) {
            return Optional.of("needs --baseline");
        }
        if (peer.isOnOtherJdk() && otherJdk == null) {
            return Optional.of("needs --other-jdk");
        }
        return peer.obstacle().or(workload::obstacle);
    }

    private void runTrial(Workload workload, Peer peer, int repeat, Results results, Terminal terminal)
            throws InterruptedException {
        String name = workload.label() + "_" + peer + "_" + repeat;
        terminal.progress("running " + name);
        Trial trial = new Trial(
                workload, peer, warmup, duration, directory.resolve("trials").resolve(name));
        Path home =
                peer.isOnOtherJdk() ? requireNonNull(otherJdk) : Jvm.current().home();
        try {
            Jvm jvm = Jvm.forPeer(peer, home, peerLibraries(), jvmFlags);
            results.add(workload, peer, trial.runIn(peer.isBaseline() ? jvm.withFirst(String.valueOf(baseline)) : jvm));
            results.addHistogramLog(workload, peer, trial.file(".hlog"));
        } catch (IOException e) {
            terminal.warn(name + " failed: " + Cli.describe(e));
            results.fail(workload, peer, Cli.describe(e));
        }
    }

    /** The build puts them beside this jar. */
    private static Path peerLibraries() throws IOException {
        try {
            return Path.of(Bench.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .resolveSibling("peers");
        } catch (URISyntaxException e) {
            throw new IOException("cannot find the peers' libraries", e);
        }
    }
}
