package io.tickwire.perf.micro;

import io.tickwire.Endpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A 64-byte reliable message from {@code send} to the handler, over real sockets, alone and in a batch. */
@State(Scope.Thread)
public class LoopbackBenchmark {
    private static final int BATCH = 256;

    private final Ends ends = new Ends(
            Endpoint.builder(Ends.PROTOCOL),
            Endpoint.builder(Ends.PROTOCOL),
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    private final Runnable poll = ends::poll;

    @Benchmark
    public void alone() {
        sendAndReceive(1);
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void batched() {
        sendAndReceive(BATCH);
    }

    private void sendAndReceive(int count) {
        ends.send(count, 64, poll);
        while (ends.inFlight() > 0) {
            ends.poll();
        }
    }

    @TearDown
    public void close() {
        ends.close();
    }
}
