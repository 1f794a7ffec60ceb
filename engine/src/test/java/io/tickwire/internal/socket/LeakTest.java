package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Echoes.repeatUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import io.tickwire.Endpoint;
import io.tickwire.Sockets;
import io.tickwire.Ticket;
import io.tickwire.internal.socket.Paths.OnEachPath;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

class LeakTest {
    private record Usage(long threads, long descriptors, long directBytes) {
        static Usage afterCollection() {
            System.gc();
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos()); // Buffers are freed on the reference thread.
            return new Usage(
                    ManagementFactory.getThreadMXBean().getThreadCount(),
                    ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                            ? unix.getOpenFileDescriptorCount()
                            : 0,
                    ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                            .mapToLong(BufferPoolMXBean::getMemoryUsed)
                            .sum());
        }

        /** The slack is for the rest of the JVM, and far below one of anything for each start. */
        boolean isNear(Usage before) {
            return threads <= before.threads + 2
                    && descriptors <= before.descriptors + 4
                    && directBytes <= before.directBytes + 4_096;
        }
    }

    @OnEachPath
    void shouldLeaveNothingBehindAfterAThousandStarts(Sockets.Path path) {
        startAndClose(path, true);
        Usage before = Usage.afterCollection();
        for (int i = 0; i < 1_000; i++) {
            startAndClose(path, i % 20 == 0);
        }
        Usage after = Usage.afterCollection();
        for (int attempt = 0; attempt < 20 && !after.isNear(before); attempt++) {
            after = Usage.afterCollection();
        }
        assertThat(after).matches(usage -> usage.isNear(before), "near " + before);
    }

    private static void startAndClose(Sockets.Path path, boolean withTraffic) {
        Endpoint.Builder builder =
                Endpoint.builder(Echoes.PROTOCOL).set(Sockets.PATH, path).plaintext();
        try (Endpoint endpoint = builder.listen(Echoes.LOOPBACK)) {
            if (withTraffic) {
                assertThatThrownBy(() -> builder.listen(endpoint.localAddress()))
                        .isInstanceOf(UncheckedIOException.class);
                Echoes bothEnds = Echoes.players();
                endpoint.connect(Ticket.plaintext(endpoint.localAddress()));
                repeatUntil(() -> bothEnds.opened.size() == 2, () -> endpoint.poll(bothEnds, 16));
                bothEnds.sendOneEach();
            }
        }
    }
}
