package io.tickwire.perf;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import io.tickwire.internal.support.Foreign;
import io.tickwire.load.report.Report;
import io.tickwire.load.report.Series;
import io.tickwire.perf.peer.Peer;
import io.tickwire.perf.rig.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;

/** Writes a run's results into its directory, as JSON and as a page. */
final class Reports {
    private static final int FORMAT_VERSION = 1;

    private record Entry(String workload, String peer, Map<String, Spread> figures, List<String> failures) {}

    private record Document(int format, String java, Map<String, String> settings, List<Entry> results) {}

    private Reports() {}

    /** Returns the processor's name, which belongs beside every figure. */
    static String processor() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        List<String> lines = Files.isReadable(cpuInfo) ? Files.readAllLines(cpuInfo) : List.of();
        return lines.stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(System.getProperty("os.arch"));
    }

    /** Returns the version of the OpenSSL that the engine finds on this JDK, which sets the speed of its ciphers. */
    static String openSsl() {
        if (Foreign.missingRequirement().isPresent()) {
            return "none";
        }
        try {
            Object library = Foreign.library("libcrypto.so.3");
            return Stream.of("major", "minor", "patch")
                    .map(part -> Foreign.function(library, "OPENSSL_version_" + part))
                    .map(function -> String.valueOf((int) Foreign.call(function, null, 0, 0, 0, 0, 0)))
                    .collect(Collectors.joining("."));
        } catch (LinkageError unavailable) {
            return "none";
        }
    }

    /** Writes the files and returns the page. */
    static Path write(Path directory, Map<String, String> settings, Results results, List<String> problems)
            throws IOException {
        Report report = new Report("tickwire bench").verdict(problems);
        if (problems.isEmpty()) {
            report.passed("every trial ran to its end. " + Target.summary(results));
        }
        settings.forEach(report::setting);
        Tables.of(results).forEach(report::table);
        List<Entry> entries = new ArrayList<>();
        for (Workload workload : results.workloads()) {
            for (Map.Entry<Peer, Results.Row> row : results.of(workload).entrySet()) {
                entries.add(entry(workload, row.getKey(), row.getValue()));
                if (!row.getValue().histogramLogs().isEmpty()) {
                    report.series(series(
                            workload.label() + " " + row.getKey(),
                            row.getValue().histogramLogs()));
                }
            }
        }
        Document document = new Document(FORMAT_VERSION, Runtime.version().toString(), settings, entries);
        Gson gson = new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();
        Files.writeString(directory.resolve("results.json"), gson.toJson(document) + "\n");
        return report.write(directory);
    }

    private static Entry entry(Workload workload, Peer peer, Results.Row row) {
        Map<String, Spread> figures = new LinkedHashMap<>();
        workload.metrics()
                .forEach(metric -> row.spread(metric).ifPresent(spread -> figures.put(metric.label(), spread)));
        return new Entry(workload.label(), peer.toString(), figures, row.failures());
    }

    /** Joins the repeats of a trial end to end, leaving out the time in which other peers ran. */
    private static Series series(String name, List<Path> logs) throws IOException {
        Series series = new Series(name);
        long nextMs = 0;
        for (Path log : logs) {
            try (HistogramLogReader reader = new HistogramLogReader(log.toFile())) {
                while (reader.nextIntervalHistogram() instanceof Histogram interval) {
                    long startMs = nextMs == 0 ? interval.getStartTimeStamp() : nextMs;
                    nextMs = startMs + interval.getEndTimeStamp() - interval.getStartTimeStamp();
                    interval.setStartTimeStamp(startMs);
                    interval.setEndTimeStamp(nextMs);
                    series.add(interval);
                }
            }
        }
        return series;
    }
}
