package io.tickwire.perf.rig;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.tools.proxy.LossPattern;
import io.tickwire.tools.proxy.Proxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.CloseHelper;

/**
 * Players send one way through delay and loss, and the server times each message. The proxy counts what both ends put
 * on the wire, lost datagrams included, so every peer's bytes are counted alike.
 */
final class Lossy {
    private static final Duration DELAY = ofMillis(50);
    private static final int MESSAGES_PER_SECOND = 60;

    /** At 60 datagrams a second, estimates of loss and RTT need longer than the compiler does. */
    private static final Duration LEARNING_THE_LINK = ofSeconds(5);

    private Lossy() {}

    static Map<Metric, Double> run(Trial trial, LossPattern loss) throws IOException {
        List<Proxy> proxies = new ArrayList<>();
        try (RemoteServer server = new RemoteServer(trial)) {
            List<InetSocketAddress> addresses = new ArrayList<>();
            for (InetSocketAddress address : server.addresses()) {
                long seed = ThreadLocalRandom.current().nextLong();
                Proxy proxy = new Proxy(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), address, seed);
                proxies.add(proxy);
                proxy.withLinks((up, down) -> {
                    loss.applyTo(up.delay(DELAY), seed + 1);
                    loss.applyTo(down.delay(DELAY), seed + 2);
                });
                addresses.add(proxy.start().address());
            }
            try (Clients clients = Clients.connect(trial, addresses)) {
                return measure(trial, loss.roundUpToPeriods(trial.duration()), server, clients, proxies);
            }
        } finally {
            CloseHelper.closeAll(proxies);
        }
    }

    private static Map<Metric, Double> measure(
            Trial trial, Duration duration, RemoteServer server, Clients clients, List<Proxy> proxies)
            throws IOException {
        Players players = new Players(clients, MESSAGES_PER_SECOND);
        Clients.run(LEARNING_THE_LINK, players);
        Warmup.run(trial, server, players);
        long bytesBefore = ipBytes(proxies);
        server.mark();
        server.restartLatencies();
        Clients.run(duration, players);
        long bytes = ipBytes(proxies) - bytesBefore;
        server.mark();
        long arrived = server.betweenMarks().messages();
        Map<Metric, Double> figures = server.saveLatencies();
        clients.awaitArrivalAt(server);
        figures.put(Metric.IP_BYTES, (double) bytes / arrived);
        return figures;
    }

    private static long ipBytes(List<Proxy> proxies) {
        AtomicLong sum = new AtomicLong();
        for (Proxy proxy : proxies) {
            proxy.withLinks((up, down) ->
                    sum.addAndGet(up.offered().ipBytes() + down.offered().ipBytes()));
        }
        return sum.get();
    }
}
