package io.tickwire.unconnected;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Threading;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class UnconnectedLoopbackTest {
    private static final Handler IGNORING = (connection, message) -> {};
    private static final InetSocketAddress LOOPBACK = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final int MESSAGE_BYTES = 1300;

    private final UnsafeBuffer request = new UnsafeBuffer(Node.pattern(MESSAGE_BYTES, 1));
    private int echoes;

    private static Endpoint listen(Threading threading) {
        return Endpoint.builder(Node.PROTOCOL)
                .plaintext()
                .threading(threading)
                .set(Unconnected.BYTES_PER_SECOND, 1_000_000_000)
                .listen(LOOPBACK);
    }

    private static void echoOn(Endpoint server) {
        Unconnected.on(server, message -> message.reply(message.buffer(), 0, message.length(), 0));
    }

    @Test
    void shouldWakeTheAgentAndThePoller() {
        try (Endpoint server = listen(Threading.OWN_THREAD);
                Endpoint client = Endpoint.builder(Node.PROTOCOL).open()) {
            echoOn(server);
            List<byte[]> replies = new ArrayList<>();
            Unconnected.on(client, message -> replies.add(message.toBytes()))
                    .send(server.localAddress(), request.byteArray(), Connection.NO_RECEIPT);
            assertThat(server.poll(IGNORING, 1, ofSeconds(30))).isOne();
            assertThat(client.poll(IGNORING, 1, ofSeconds(30))).isOne();
            assertThat(replies).containsExactly(request.byteArray());
        }
    }

    /** The tables of held ids double as they fill, at 10,649 and 16,384 ids, so the count is taken above those. */
    @Test
    void shouldAllocateNothingInTheSteadyState() {
        try (Endpoint server = listen(Threading.CALLER);
                Endpoint client = listen(Threading.CALLER)) {
            echoOn(server);
            Unconnected unconnected = Unconnected.on(client, message -> echoes++);
            exchange(unconnected, client, server, 17_000);
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long leastBytes = Long.MAX_VALUE;
            for (int round = 0; round < 3; round++) { // The compiler may allocate once, as it replaces code.
                long before = threads.getCurrentThreadAllocatedBytes();
                exchange(unconnected, client, server, 1000);
                leastBytes = Math.min(leastBytes, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(leastBytes).isZero();
        }
    }

    private void exchange(Unconnected unconnected, Endpoint client, Endpoint server, int count) {
        InetSocketAddress to = server.localAddress();
        long giveUpNs = System.nanoTime() + 60_000_000_000L;
        for (int target = echoes + count; echoes < target && System.nanoTime() - giveUpNs < 0; ) {
            int expected = echoes + 10;
            for (int i = 0; i < 10; i++) {
                unconnected.send(to, request, 0, MESSAGE_BYTES, i);
            }
            while (echoes < expected && System.nanoTime() - giveUpNs < 0) {
                client.poll(IGNORING, 100);
                server.poll(IGNORING, 100);
            }
        }
        if (System.nanoTime() - giveUpNs >= 0) {
            throw new AssertionError("only " + echoes + " echoes came");
        }
    }
}
