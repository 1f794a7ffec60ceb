package io.tickwire.perf.micro;

import static java.time.Duration.ofMillis;

import io.tickwire.Limits;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.time.Duration;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The cost of a datagram while a whole window of them awaits its ACKs, which loopback is too short to show. Time is
 * virtual, and the figure includes the simulator's share.
 */
@State(Scope.Thread)
public class WindowBenchmark {
    private static final int BATCH = 50;
    private static final Duration ROUND_TRIP = ofMillis(100);

    @Param({"1000", "10000"})
    public int window;

    private final Simulation simulation = Simulation.withSeed(1);
    private final SimHost serverHost = simulation.host("10.0.0.1");
    private final Ends ends = new Ends(
            serverHost.builder(Ends.PROTOCOL).set(Limits.WINDOW_BLOCKS, 1 << 15),
            simulation.host("10.0.0.2").builder(Ends.PROTOCOL),
            serverHost.address(7777));
    private final Runnable pass = this::pass;
    private Duration step = Duration.ZERO;

    @Setup
    public void fillTheWindow() {
        serverHost.bothWays(link -> link.delay(ROUND_TRIP.dividedBy(2)));
        step = ROUND_TRIP.multipliedBy(BATCH).dividedBy(window);
        for (int i = 0; i < 50 * window / BATCH; i++) {
            sendAndReceive();
        }
        if (Math.abs(ends.inFlight() - window / 2) > window / 10) {
            throw new IllegalStateException(ends.inFlight() + " messages are on their way, not half the window");
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void sendAndReceive() {
        ends.send(BATCH, 1100, pass);
        pass();
    }

    private void pass() {
        ends.poll();
        simulation.runFor(step);
    }

    @TearDown
    public void close() {
        ends.close();
    }
}
