package io.tickwire.perf;

import io.tickwire.perf.peer.Peer;
import io.tickwire.perf.rig.Metric;
import io.tickwire.perf.rig.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A titled table, whose first row is the header. */
record Table(String title, List<List<String>> rows) {
    /** Returns one workload's medians, with the range and ratio of its first figure. */
    static Table of(Workload workload, Results results) {
        Metric lead = workload.metrics().get(0);
        List<Metric> others = workload.metrics().subList(1, workload.metrics().size());
        Peer first = results.of(workload).keySet().iterator().next();
        Optional<Double> base = results.median(workload, first, lead);
        List<List<String>> rows = new ArrayList<>();
        rows.add(join(Stream.of("peer", lead.label(), "ratio"), others.stream().map(Metric::label)));
        results.of(workload).forEach((peer, row) -> {
            Optional<Spread> spread = row.spread(lead);
            String ratio = spread.flatMap(own -> base.map(value -> Spread.show(own.median() / value)))
                    .orElse("-");
            rows.add(join(
                    Stream.of(peer.toString(), spread.map(Spread::withRange).orElse("failed"), ratio),
                    others.stream()
                            .map(metric -> results.median(workload, peer, metric)
                                    .map(Spread::show)
                                    .orElse("-"))));
        });
        return new Table(workload.label() + ": " + workload.description(), rows);
    }

    private static List<String> join(Stream<String> first, Stream<String> rest) {
        return Stream.concat(first, rest).toList();
    }

    /** Returns the rows as Markdown, aligned for a terminal. */
    List<String> lines() {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElse(0))
                .toArray();
        List<List<String>> ruled = new ArrayList<>(rows);
        ruled.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        return ruled.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> row.get(column)
                                + " ".repeat(widths[column] - row.get(column).length()))
                        .collect(Collectors.joining(" | ", "| ", " |")))
                .toList();
    }
}
