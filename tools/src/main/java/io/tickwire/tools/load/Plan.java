package io.tickwire.tools.load;

import static java.time.Duration.ofSeconds;

import io.tickwire.tools.cli.Failure;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a run does. The clients join over {@code rampUp}; once all have an answer come the warm-up and the measurement.
 *
 * @param patience how long to wait for a missing reliable answer after the last one came
 */
public record Plan(
        int clients, List<Flow> flows, Duration rampUp, Duration warmUp, Duration duration, Duration patience) {
    /** Longer than the default idle timeout, so that a dead server is reported as such. */
    public static final Duration DEFAULT_PATIENCE = ofSeconds(15);

    private static final int MAX_CLIENTS = 60_000;
    private static final Duration MAX_PHASE = Duration.ofDays(30);

    /** Refuses a plan that cannot be run. */
    public Plan {
        Failure.requireBetween("--clients", clients, 1, MAX_CLIENTS);
        if (duration.isZero()) {
            throw Failure.usage("--duration must be above 0");
        }
        if (Stream.of(rampUp, warmUp, duration, patience).anyMatch(phase -> phase.compareTo(MAX_PHASE) > 0)) {
            throw Failure.usage("no phase of a run may be longer than " + MAX_PHASE.toDays() + "d");
        }
    }
}
