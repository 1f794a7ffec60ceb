package io.tickwire.perf.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;

/** Round-trip times in nanoseconds, in one histogram for each second. All are made ahead, so recording is free. */
final class Latencies {
    private static final long INTERVAL_NS = SECONDS.toNanos(1);
    private static final long HIGHEST_NS = SECONDS.toNanos(60);
    private static final int DIGITS = 3;

    private final List<Histogram> intervals;
    private long startNs = System.nanoTime();
    private long startMs;

    Latencies(Duration duration) {
        intervals = Stream.generate(Latencies::newHistogram)
                .limit(Math.max(1, duration.toSeconds()))
                .toList();
    }

    private static Histogram newHistogram() {
        return new Histogram(HIGHEST_NS, DIGITS);
    }

    /** Forgets what was recorded. */
    void restart() {
        intervals.forEach(Histogram::reset);
        startMs = System.currentTimeMillis();
        startNs = System.nanoTime();
    }

    void record(long dueNs, long nowNs) {
        int interval = (int) Math.min((nowNs - startNs) / INTERVAL_NS, intervals.size() - 1L);
        intervals.get(interval).recordValue(Math.min(nowNs - dueNs, HIGHEST_NS));
    }

    double percentileUs(double percentile) {
        return total().getValueAtPercentile(percentile) / 1e3;
    }

    private Histogram total() {
        Histogram total = newHistogram();
        intervals.forEach(total::add);
        return total;
    }

    /** Writes the trial's {@code .hlog}, and its {@code .hgrm} in microseconds, and returns the percentiles. */
    Map<Metric, Double> save(Trial trial) throws IOException {
        if (total().getTotalCount() == 0) {
            throw new IOException("no message came back");
        }
        try (PrintStream hlog = new PrintStream(trial.file(".hlog").toFile(), UTF_8);
                PrintStream hgrm = new PrintStream(trial.file(".hgrm").toFile(), UTF_8)) {
            HistogramLogWriter log = new HistogramLogWriter(hlog);
            log.outputLogFormatVersion();
            log.outputStartTime(startMs);
            log.outputLegend();
            for (int second = 0; second < intervals.size(); second++) {
                log.outputIntervalHistogram(second, second + 1, intervals.get(second));
            }
            total().outputPercentileDistribution(hgrm, 1e3);
        }
        return new EnumMap<>(
                Map.of(Metric.P50, percentileUs(50), Metric.P99, percentileUs(99), Metric.P999, percentileUs(99.9)));
    }
}
