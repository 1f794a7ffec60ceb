package io.tickwire.internal.socket;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Endpoint;
import io.tickwire.Jvms;
import io.tickwire.Sockets.Path;
import io.tickwire.internal.socket.Paths.OnEachPath;
import io.tickwire.internal.thread.Daemons;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** A thread that sleeps in the network behaves like any other that blocks. */
class WaitingPollTest {
    private static final Duration FOR_EVER = Duration.ofHours(1);

    @OnEachPath
    void shouldEndEachWaitAtAnInterruptAndKeepTheSockets(Path path) throws Exception {
        try (Rig rig = new Rig(path)) {
            var route = Rig.route(rig.bind(), rig.bind());
            for (int round = 0; round < 3; round++) {
                CompletableFuture<Boolean> returned = new CompletableFuture<>();
                Thread sleeper = Daemons.thread("sleeper", () -> {
                    while (!Thread.currentThread().isInterrupted()) {
                        rig.network.await(FOR_EVER.toNanos(), 0);
                    }
                    returned.complete(true);
                });
                sleeper.start();
                Thread.sleep(20);
                sleeper.interrupt();
                assertThat(returned.get(20, SECONDS)).isTrue();
                Rig.send(route, new byte[1]);
                rig.take(1);
            }
        }
    }

    @Test
    void shouldLeaveTheCarrierOfAVirtualThreadFree() throws Exception {
        assumeTrue(Runtime.version().feature() >= 21, "this JDK has no virtual threads");
        List<String> flags = List.of("-Djdk.virtualThreadScheduler.parallelism=1");
        assertThat(Jvms.run(flags, OneCarrier.class.getName())).contains("passed on " + Paths.available());
    }

    static final class OneCarrier {
        private OneCarrier() {}

        public static void main(String[] args) throws Exception {
            for (Path path : Paths.available()) {
                ExecutorService virtual = (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
                Endpoint endpoint = Echoes.onCaller(path).plaintext().listen(Echoes.LOOPBACK);
                Future<Integer> poll = virtual.submit(() -> endpoint.poll(Echoes.server(), 1, FOR_EVER));
                for (int i = 0; i < 10; i++) {
                    Thread.sleep(20);
                    assertThat(virtual.submit(poll::isDone).get(20, SECONDS)).isFalse();
                }
                virtual.shutdownNow();
                assertThat(poll.get(20, SECONDS)).isZero();
                endpoint.close();
            }
            Namespace.passed();
        }
    }
}
