package io.tickwire.tools.demo;

import static java.time.Duration.ofMillis;

import com.sun.management.ThreadMXBean;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Key;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.load.Load;
import io.tickwire.load.Outcome;
import io.tickwire.tools.proxy.LossPattern;
import io.tickwire.tools.proxy.Proxy;
import io.tickwire.tools.serve.Echo;
import io.tickwire.tools.serve.EchoHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** One side of the demo: a server, a bad link and players on loopback, each with its own thread. */
final class DemoMatch {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final Duration STOP_CHECK = ofMillis(20);
    private static final int POLL_LIMIT = 256;

    private DemoMatch() {}

    /** The garbage is in bytes for each message, made by the players' thread and by the server's. */
    record Result(Outcome outcome, double playerGarbage, double serverGarbage) {}

    static Result run(
            Function<Ticket, Load> plan,
            Duration delay,
            LossPattern loss,
            BooleanSupplier stopRequested,
            Consumer<String> progress) {
        Key key = Key.generate();
        try (Endpoint server = Endpoint.builder(Echo.PROTOCOL)
                        .key(key)
                        .threading(Threading.CALLER)
                        .listen(ANY_PORT);
                Proxy proxy = new Proxy(ANY_PORT, server.localAddress(), 1)) {
            proxy.withLinks((up, down) -> {
                loss.applyTo(up.delay(delay), 2);
                loss.applyTo(down.delay(delay), 3);
            });
            Ticket ticket = Ticket.pinned(proxy.start().address(), key.publicKey());
            Load load = plan.apply(ticket).threads(1).progress(progress);
            AtomicBoolean over = new AtomicBoolean();
            CompletableFuture<Long> serverGarbage =
                    CompletableFuture.supplyAsync(() -> serve(server, load, over), DemoCommand.NEW_THREAD);
            GarbageMeter playerGarbage = new GarbageMeter(load);
            Outcome outcome;
            try {
                outcome = load.stopWhen(() -> {
                            playerGarbage.sample();
                            return stopRequested.getAsBoolean();
                        })
                        .run();
            } finally {
                over.set(true);
                serverGarbage.join();
            }
            double messages = (double) Math.max(1, outcome.sent());
            return new Result(outcome, playerGarbage.bytes / messages, serverGarbage.join() / messages);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static long serve(Endpoint server, Load load, AtomicBoolean over) {
        Handler echo = new EchoHandler();
        GarbageMeter garbage = new GarbageMeter(load);
        while (!over.get()) {
            server.poll(echo, POLL_LIMIT, STOP_CHECK);
            garbage.sample();
        }
        return garbage.bytes;
    }

    /** Adds up what the calling thread allocates between two samples that both fall in the measurement. */
    private static final class GarbageMeter {
        private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        private final Load load;
        private boolean wasMeasuring;
        private long lastBytes;
        private long bytes;

        GarbageMeter(Load load) {
            this.load = load;
        }

        void sample() {
            boolean measuring = load.phase() == Load.Phase.MEASURING;
            long nowBytes = threads.getCurrentThreadAllocatedBytes();
            bytes += measuring && wasMeasuring ? nowBytes - lastBytes : 0;
            wasMeasuring = measuring;
            lastBytes = nowBytes;
        }
    }
}
