package io.tickwire.perf;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import io.tickwire.perf.rig.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes a run's results into its directory. */
final class Reports {
    private static final int FORMAT_VERSION = 1;

    private Reports() {}

    /** Returns the machine and the JVM, which belong beside every figure. */
    static Map<String, String> environment() throws IOException {
        Map<String, String> facts = new LinkedHashMap<>();
        facts.put("processor", processor() + ", " + Runtime.getRuntime().availableProcessors() + " cores");
        facts.put("system", System.getProperty("os.name") + " " + System.getProperty("os.version"));
        facts.put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
        return facts;
    }

    private static String processor() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        return (Files.isReadable(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
    }

    static List<Table> tables(Results results) {
        return Stream.concat(
                        results.workloads().stream().map(workload -> Table.of(workload, results)),
                        Stream.of(Target.verdicts(results)))
                .filter(table -> table.rows().size() > 1)
                .toList();
    }

    static List<String> text(Map<String, String> settings, Results results) {
        List<String> lines = new ArrayList<>();
        settings.forEach((name, value) -> lines.add("- " + name + ": " + value));
        for (Table table : tables(results)) {
            lines.addAll(List.of("", table.title(), ""));
            lines.addAll(table.lines());
        }
        return lines;
    }

    static void write(Path directory, Map<String, String> settings, Results results) throws IOException {
        Files.write(directory.resolve("results.md"), text(settings, results));
        Files.writeString(directory.resolve("results.json"), json(settings, results));
    }

    private record Entry(String workload, String peer, Map<String, Spread> figures, List<String> failures) {}

    private record Document(int formatVersion, Map<String, String> settings, List<Entry> results) {}

    private static String json(Map<String, String> settings, Results results) {
        List<Entry> entries = new ArrayList<>();
        for (Workload workload : results.workloads()) {
            results.of(workload).forEach((peer, row) -> {
                Map<String, Spread> figures = new LinkedHashMap<>();
                workload.metrics()
                        .forEach(metric -> row.spread(metric).ifPresent(spread -> figures.put(metric.label(), spread)));
                entries.add(new Entry(workload.label(), peer.toString(), figures, row.failures()));
            });
        }
        Gson gson = new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();
        return gson.toJson(new Document(FORMAT_VERSION, settings, entries));
    }
}
