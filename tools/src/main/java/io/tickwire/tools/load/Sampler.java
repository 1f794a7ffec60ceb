package io.tickwire.tools.load;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.tools.report.Series;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/** Collects the latencies and words the progress on a thread of its own, so that neither delays a send. */
final class Sampler implements AutoCloseable {
    private static final long MAX_INTERVALS = 3600;

    private final List<FlowRun> flows;
    private final List<Series> series;
    private final Supplier<String> status;
    private final Consumer<String> progress;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Histogram all = new Histogram(3);
    private final long startMs = System.currentTimeMillis();
    private final long startNs = System.nanoTime();
    private final Future<?> ticks;
    private long sampledMs = startMs;

    Sampler(Plan plan, List<FlowRun> flows, Supplier<String> status, Consumer<String> progress) {
        this.flows = flows;
        this.status = status;
        this.progress = progress;
        series = flows.stream().map(run -> new Series(run.flow.name())).toList();
        long period =
                1 + plan.rampUp().plus(plan.warmUp()).plus(plan.duration()).toSeconds() / MAX_INTERVALS;
        ticks = timer.scheduleAtFixedRate(this::tick, period, period, SECONDS);
    }

    /** Returns one series for each flow, complete after {@link #close}. */
    List<Series> series() {
        return series;
    }

    private synchronized void tick() {
        if (timer.isShutdown()) {
            return;
        }
        long fromMs = sampledMs;
        Histogram recent = sample();
        progress.accept("%4ds  %s, %d answers/s, round trip p50 %s ms, p99 %s ms"
                .formatted(
                        (sampledMs - startMs) / 1000,
                        status.get(),
                        recent.getTotalCount() * 1000 / Math.max(1, sampledMs - fromMs),
                        Series.showMillisAt(recent, 50),
                        Series.showMillisAt(recent, 99)));
    }

    /** Ends the interval, and returns its latencies for all flows together. */
    private Histogram sample() {
        long nowMs = Math.max(sampledMs + 1, startMs + (System.nanoTime() - startNs) / 1_000_000);
        all.reset();
        for (int i = 0; i < flows.size(); i++) {
            Histogram warmUp = flows.get(i).warmUp.take(sampledMs, nowMs, Series.WARM_UP);
            Histogram measured = flows.get(i).measured.take(sampledMs, nowMs, null);
            if (warmUp.getTotalCount() > 0) {
                series.get(i).add(warmUp);
            }
            if (measured.getTotalCount() > 0 || warmUp.getTotalCount() == 0) {
                series.get(i).add(measured);
            }
            all.add(warmUp);
            all.add(measured);
        }
        sampledMs = nowMs;
        return all;
    }

    @Override
    public synchronized void close() {
        ticks.cancel(false);
        timer.shutdown();
        sample();
    }
}
