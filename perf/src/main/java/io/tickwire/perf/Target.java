package io.tickwire.perf;

import static io.tickwire.perf.rig.Metric.ADDED_P99;
import static io.tickwire.perf.rig.Metric.BYTE_RATE;
import static io.tickwire.perf.rig.Metric.CORE_SHARE;
import static io.tickwire.perf.rig.Metric.CPU;
import static io.tickwire.perf.rig.Metric.GARBAGE;
import static io.tickwire.perf.rig.Metric.IP_BYTES;
import static io.tickwire.perf.rig.Metric.MEMORY;
import static io.tickwire.perf.rig.Metric.MESSAGE_RATE;
import static io.tickwire.perf.rig.Metric.P50;
import static io.tickwire.perf.rig.Metric.P99;
import static io.tickwire.perf.rig.Metric.PLAYER_CPU;
import static io.tickwire.perf.rig.Metric.SECONDS_TAKEN;
import static io.tickwire.perf.rig.Metric.SERVER_CPU;
import static io.tickwire.perf.rig.Metric.SERVER_GARBAGE;
import static io.tickwire.perf.rig.Workload.BULK;
import static io.tickwire.perf.rig.Workload.DOWNLOAD;
import static io.tickwire.perf.rig.Workload.FEW_PLAYERS;
import static io.tickwire.perf.rig.Workload.FLOOD;
import static io.tickwire.perf.rig.Workload.IDLE;
import static io.tickwire.perf.rig.Workload.JOIN;
import static io.tickwire.perf.rig.Workload.LOSSY;
import static io.tickwire.perf.rig.Workload.LOSSY_1000;
import static io.tickwire.perf.rig.Workload.LOSSY_2500;
import static io.tickwire.perf.rig.Workload.PING_PONG;
import static io.tickwire.perf.rig.Workload.PLAYERS;
import static io.tickwire.perf.rig.Workload.PLAYERS_600;
import static io.tickwire.perf.rig.Workload.PLAYER_COST;
import static io.tickwire.perf.rig.Workload.SEND;
import static io.tickwire.perf.rig.Workload.SERVE_LOAD;
import static io.tickwire.perf.rig.Workload.TICK;

import io.tickwire.load.report.Table;
import io.tickwire.perf.peer.Peer;
import io.tickwire.perf.rig.Metric;
import io.tickwire.perf.rig.Workload;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A bound on one median, or on its ratio to another of the same run. A miss is reported, and does not fail the run. */
record Target(
        Figure figure,
        boolean atLeast,
        double bound,
        @Nullable Figure base) {
    private static final String DEFAULTS = "tickwire+defaults";

    static final List<Target> ALL = List.of(
            new Figure(PING_PONG, DEFAULTS, P50).atMost(1).times("quic+thread"),
            new Figure(PING_PONG, DEFAULTS + "+sleep", P50).atMost(1).times("quic+sleep"),
            new Figure(PING_PONG, DEFAULTS, GARBAGE).atMost(0),
            new Figure(PING_PONG, "tickwire", P50).atMost(1.15).times("bare"),
            new Figure(PING_PONG, "tickwire", P50).atMost(1.1).times("aeron"),
            new Figure(PING_PONG, "tickwire", P99).atMost(1.25).times("aeron"),
            new Figure(FLOOD, DEFAULTS, MESSAGE_RATE).atLeast(2).times("quic"),
            new Figure(FLOOD, DEFAULTS, GARBAGE).atMost(0),
            new Figure(FLOOD, "tickwire", MESSAGE_RATE).atLeast(0.6).times("bare"),
            new Figure(FLOOD, "tickwire", MESSAGE_RATE).atLeast(1.25).times("aeron"),
            new Figure(FLOOD, "tickwire+windowBlocks=10000", MESSAGE_RATE)
                    .atLeast(0.9)
                    .times("tickwire+windowBlocks=1000"),
            new Figure(FLOOD, "tickwire+fast", MESSAGE_RATE).atLeast(4).times("aeron"),
            new Figure(BULK, DEFAULTS, BYTE_RATE).atLeast(2).times("quic"),
            new Figure(BULK, DEFAULTS, GARBAGE).atMost(0),
            new Figure(BULK, "tickwire", BYTE_RATE).atLeast(0.9).times("bare"),
            new Figure(PLAYERS, "tickwire+chacha", CPU).atMost(1).times("kcp"),
            new Figure(PLAYERS, "tickwire+chacha", CPU).atMost(1).times("quic"),
            new Figure(PLAYERS, "tickwire+chacha+thread", CPU).atMost(1).times("kcp"),
            new Figure(PLAYERS, "tickwire+chacha+thread", CPU).atMost(1).times("quic"),
            new Figure(PLAYERS, "tickwire+chacha", CPU).atMost(1.1).timesItsOwnIn(FEW_PLAYERS),
            new Figure(PLAYERS, "tickwire+chacha", SERVER_GARBAGE).atMost(120),
            new Figure(PLAYERS, "tickwire+chacha+fast", SERVER_GARBAGE).atMost(0),
            new Figure(PLAYERS_600, DEFAULTS, GARBAGE).atMost(0),
            new Figure(PLAYERS_600, DEFAULTS, SERVER_CPU).atMost(1).times("kcp"),
            new Figure(PLAYER_COST, DEFAULTS, PLAYER_CPU).atMost(1.7).times("bare"),
            new Figure(TICK, DEFAULTS, Metric.PLAYERS).atLeast(0.7).times("bare"),
            new Figure(TICK, DEFAULTS, Metric.PLAYERS).atLeast(1.3).times("kcp"),
            new Figure(LOSSY, DEFAULTS, P99).atMost(70_000),
            new Figure(LOSSY, DEFAULTS, IP_BYTES).atMost(470),
            new Figure(LOSSY_1000, DEFAULTS, P99).atMost(90_000),
            new Figure(LOSSY_1000, DEFAULTS, IP_BYTES).atMost(1900),
            new Figure(LOSSY_2500, DEFAULTS, P99).atMost(90_000),
            new Figure(LOSSY_2500, DEFAULTS, IP_BYTES).atMost(4200),
            new Figure(IDLE, DEFAULTS, MEMORY).atMost(16),
            new Figure(IDLE, DEFAULTS, CORE_SHARE).atMost(10),
            new Figure(JOIN, DEFAULTS, SECONDS_TAKEN).atMost(5),
            new Figure(JOIN, DEFAULTS, ADDED_P99).atMost(5000),
            new Figure(DOWNLOAD, DEFAULTS, ADDED_P99).atMost(5000),
            new Figure(SERVE_LOAD, DEFAULTS, P99).atMost(10_000),
            new Figure(SERVE_LOAD, DEFAULTS + "+other-jdk", P99).atMost(10_000),
            new Figure(SEND, DEFAULTS, BYTE_RATE).atLeast(1.5).times(DEFAULTS + "+other-jdk"));

    /** One cell of the results. */
    record Figure(Workload workload, String peer, Metric metric) {
        Target atMost(double bound) {
            return new Target(this, false, bound, null);
        }

        Target atLeast(double bound) {
            return new Target(this, true, bound, null);
        }

        /** Garbage counts in whole bytes: taking the sample makes a few kilobytes itself. */
        Optional<Double> in(Results results) {
            return results.median(workload, Peer.parse(peer), metric)
                    .map(value -> metric == SERVER_GARBAGE || metric == GARBAGE ? Math.rint(value) : value);
        }
    }

    Target times(String peer) {
        return new Target(figure, atLeast, bound, new Figure(figure.workload, peer, figure.metric));
    }

    Target timesItsOwnIn(Workload workload) {
        return new Target(figure, atLeast, bound, new Figure(workload, figure.peer, figure.metric));
    }

    /** Returns the verdict on each target whose figures the run has. */
    static Table verdicts(Results results) {
        Table table = Table.of("targets", "workload", "peer", "figure", "target", "measured", "verdict");
        ALL.forEach(target -> target.measure(results).map(target::verdict).ifPresent(table::row));
        return table;
    }

    /** Says how many of the targets that the run measured were met. */
    static String summary(Results results) {
        List<Boolean> met = ALL.stream()
                .flatMap(target -> target.measure(results).map(target::isMetBy).stream())
                .toList();
        return met.isEmpty()
                ? "It measured no target."
                : "Targets met: " + Collections.frequency(met, true) + " of " + met.size() + ".";
    }

    private boolean isMetBy(double measured) {
        return atLeast ? measured >= bound : measured <= bound;
    }

    private Optional<Double> measure(Results results) {
        Optional<Double> divisor = base == null ? Optional.of(1.0) : base.in(results);
        return figure.in(results).flatMap(value -> divisor.map(by -> value / by));
    }

    private Object[] verdict(double measured) {
        String of = base == null ? "" : " x " + (base.peer.equals(figure.peer) ? base.workload.label() : base.peer);
        return new Object[] {
            figure.workload.label(),
            figure.peer,
            figure.metric.label(),
            (atLeast ? "at least " : "at most ") + Spread.show(bound) + of,
            Spread.show(measured),
            isMetBy(measured) ? "met" : "missed"
        };
    }
}
