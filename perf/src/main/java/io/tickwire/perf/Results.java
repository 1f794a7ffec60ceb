package io.tickwire.perf;

import io.tickwire.perf.peer.Peer;
import io.tickwire.perf.rig.Metric;
import io.tickwire.perf.rig.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The figures and failures of a run, in the order in which they were first seen. */
final class Results {
    private final Map<Workload, Map<Peer, Row>> rows = new EnumMap<>(Workload.class);

    /** The repeats of one workload on one peer. */
    record Row(List<Map<Metric, Double>> repeats, List<String> failures, List<Path> histogramLogs) {
        /** Returns nothing if any repeat failed: the figures of the others would flatter the peer. */
        Optional<Spread> spread(Metric metric) {
            List<Double> values = repeats.stream()
                    .map(figures -> figures.get(metric))
                    .filter(Objects::nonNull)
                    .toList();
            return values.isEmpty() || !failures.isEmpty() ? Optional.empty() : Optional.of(Spread.of(values));
        }
    }

    void add(Workload workload, Peer peer, Map<Metric, Double> figures) {
        row(workload, peer).repeats.add(figures);
    }

    /** Notes a trial's latencies, if its workload times messages. */
    void addHistogramLog(Workload workload, Peer peer, Path log) {
        if (Files.exists(log)) {
            row(workload, peer).histogramLogs.add(log);
        }
    }

    void fail(Workload workload, Peer peer, String reason) {
        row(workload, peer).failures.add(reason);
    }

    private Row row(Workload workload, Peer peer) {
        return rows.computeIfAbsent(workload, key -> new LinkedHashMap<>())
                .computeIfAbsent(peer, key -> new Row(new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
    }

    Set<Workload> workloads() {
        return rows.keySet();
    }

    Map<Peer, Row> of(Workload workload) {
        return rows.getOrDefault(workload, Map.of());
    }

    Optional<Double> median(Workload workload, Peer peer, Metric metric) {
        return Optional.ofNullable(of(workload).get(peer))
                .flatMap(row -> row.spread(metric))
                .map(Spread::median);
    }

    long failureCount() {
        return rows.values().stream()
                .flatMap(peers -> peers.values().stream())
                .mapToLong(row -> row.failures.size())
                .sum();
    }
}
