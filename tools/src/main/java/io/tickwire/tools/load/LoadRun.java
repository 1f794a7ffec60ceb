package io.tickwire.tools.load;

import static java.time.Duration.ofSeconds;

import io.tickwire.Endpoint;
import io.tickwire.tools.cli.Units;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Takes a {@link Plan} through its phases on the calling thread. Its loop neither allocates nor spins. */
public final class LoadRun {
    private static final int POLL_LIMIT = 1024;
    private static final Duration UNRELIABLE_PATIENCE = ofSeconds(1);
    private static final Duration CLOSE_DEADLINE = ofSeconds(2);

    /** Ready-made timeouts for the poll, up to 20 ms. */
    private static final long WAIT_STEP_NS = 10_000;

    private static final Duration[] WAITS = LongStream.rangeClosed(0, 2000)
            .mapToObj(steps -> Duration.ofNanos(steps * WAIT_STEP_NS))
            .toArray(Duration[]::new);

    /** The stretches of a run, in order. */
    public enum Phase {
        JOINING,
        WARMING_UP,
        MEASURING,
        FINISHING,
        DONE
    }

    private final Plan plan;
    private final Endpoint endpoint;
    private final FlowRun[] flows;
    private final Clients clients;
    private volatile Phase phase = Phase.JOINING;
    private volatile int online;
    private long phaseEndNs;
    private boolean stopped;
    private Traffic beforeMeasuring;

    /** Prepares a run on an endpoint that has no other connections. */
    public LoadRun(Plan plan, Endpoint endpoint, Dialer dialer) {
        this.plan = plan;
        this.endpoint = endpoint;
        flows = new FlowRun[plan.flows().size()];
        Arrays.setAll(
                flows,
                i -> new FlowRun(
                        i, plan.flows().get(i), dialer.channel(plan.flows().get(i)), plan.clients()));
        clients = new Clients(plan, endpoint, dialer, flows);
        beforeMeasuring = Traffic.since(Traffic.NONE, clients.connections);
    }

    /** Returns the phase. Any thread may ask. */
    public Phase phase() {
        return phase;
    }

    /**
     * Runs to the end and closes the connections.
     *
     * @param stopRequested ends the run early
     * @param progress is given a line about once a second, on another thread
     */
    public Outcome run(BooleanSupplier stopRequested, Consumer<String> progress) {
        Sampler sampler =
                new Sampler(plan, List.of(flows), () -> Units.word(phase) + ", " + online + " clients", progress);
        try (sampler) {
            long startNs = endpoint.nanoTime();
            if (!plan.rampUp().isZero()) {
                startFlows(startNs);
            }
            while (phase != Phase.DONE) {
                long nowNs = endpoint.nanoTime();
                if (!stopped && stopRequested.getAsBoolean()) {
                    stop(nowNs);
                }
                clients.checkSizes();
                advance(nowNs);
                long waitNs = stopped ? Long.MAX_VALUE : clients.joinDue(nowNs - startNs);
                for (FlowRun flow : flows) {
                    waitNs = Math.min(waitNs, flow.sendDue(nowNs));
                }
                endpoint.poll(clients, POLL_LIMIT, timeout(waitNs));
                online = clients.online();
            }
        }
        Traffic traffic = Traffic.since(beforeMeasuring, clients.connections);
        endpoint.drain("the load is over", CLOSE_DEADLINE);
        while (endpoint.connectionCount() > 0) {
            endpoint.poll((connection, late) -> {}, POLL_LIMIT, timeout(Long.MAX_VALUE));
        }
        return new Outcome(plan, clients, List.of(flows), sampler.series(), traffic, stopped);
    }

    private static Duration timeout(long waitNs) {
        return WAITS[(int) Math.min(WAITS.length - 1, (waitNs - 1) / WAIT_STEP_NS + Long.signum(waitNs))];
    }

    private void advance(long nowNs) {
        if (phase == Phase.JOINING && clients.areSettled()) {
            if (plan.rampUp().isZero()) {
                startFlows(nowNs);
            }
            enter(Phase.WARMING_UP, nowNs, plan.warmUp());
            for (FlowRun flow : flows) {
                flow.measure(phaseEndNs, plan.duration());
            }
        }
        if (phase == Phase.WARMING_UP && nowNs - phaseEndNs >= 0) {
            beforeMeasuring = Traffic.since(Traffic.NONE, clients.connections);
            enter(Phase.MEASURING, phaseEndNs, plan.duration());
        }
        if (phase == Phase.MEASURING && nowNs - phaseEndNs >= 0 && areSchedulesOver()) {
            enter(Phase.FINISHING, nowNs, Duration.ZERO);
        }
        if ((clients.areSettled() && clients.online() == 0) || (phase == Phase.FINISHING && isWaitOver(nowNs))) {
            phase = Phase.DONE;
        }
    }

    private void startFlows(long nowNs) {
        for (FlowRun flow : flows) {
            flow.start(nowNs);
        }
    }

    private void stop(long nowNs) {
        stopped = true;
        for (FlowRun flow : flows) {
            flow.stop();
        }
        enter(Phase.FINISHING, nowNs, CLOSE_DEADLINE);
    }

    private void enter(Phase next, long fromNs, Duration length) {
        phase = next;
        phaseEndNs = fromNs + length.toNanos();
        clients.lastAnswerNs = fromNs;
    }

    private boolean areSchedulesOver() {
        for (FlowRun flow : flows) {
            if (!flow.isScheduleOver()) {
                return false;
            }
        }
        return true;
    }

    private boolean isWaitOver(long nowNs) {
        for (FlowRun run : flows) {
            Duration patience = run.flow.isReliable() ? plan.patience() : UNRELIABLE_PATIENCE;
            if (!run.isAnswered() && nowNs - clients.lastAnswerNs < patience.toNanos()) {
                return stopped && nowNs - phaseEndNs >= 0;
            }
        }
        return true;
    }
}
