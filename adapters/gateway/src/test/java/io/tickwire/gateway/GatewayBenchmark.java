package io.tickwire.gateway;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.Tunnel;
import io.tickwire.TunnelKey;
import io.tickwire.internal.host.Carriage;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/**
 * Measures the gateway's cost and added delay on each carrier: {@code GatewayBenchmark [PLAYERS [SECONDS]]}. The cost
 * is the CPU time of the gateway's thread, the kernel's part included. Round trips are timed from when a datagram was
 * due.
 */
final class GatewayBenchmark {
    private static final long TICK_NS = SECONDS.toNanos(1) / 60;
    private static final int UP_BYTES = 100;
    private static final int DOWN_BYTES = 400;

    private final int players;
    private final int seconds;
    private final Gateway gateway;
    private final InetSocketAddress relay;
    private final BareServer server;
    private double straightMicros;

    private interface Dialer {
        BareClient open() throws Exception;
    }

    private GatewayBenchmark(int players, int seconds) {
        this.players = players;
        this.seconds = seconds;
        gateway = Gateway.builder()
                .set(GatewayLimits.MAX_SESSIONS_PER_ADDRESS, 1 << 20)
                .set(GatewayLimits.SESSIONS_PER_SECOND_PER_ADDRESS, 1 << 20)
                .set(GatewayLimits.BYTES_PER_SECOND_PER_ADDRESS, 1L << 30)
                .listen(new InetSocketAddress("127.0.0.1", 0));
        TunnelKey key = TunnelKey.generate();
        relay = gateway.addRelay("relayed", 0, key);
        server = new BareServer(new Tunnel(relay, key));
        gateway.addServer("direct", server.endpoint.localAddress());
    }

    public static void main(String[] args) throws Exception {
        new GatewayBenchmark(
                        args.length > 0 ? Integer.parseInt(args[0]) : 100,
                        args.length > 1 ? Integer.parseInt(args[1]) : 10)
                .run();
    }

    private void run() throws Exception {
        System.out.printf(
                Locale.ROOT,
                "%d players, each with %d B up and %d B down at 60 Hz; JDK %s, %d cores%n%n",
                players,
                UP_BYTES,
                DOWN_BYTES,
                Runtime.version(),
                Runtime.getRuntime().availableProcessors());
        System.out.println(
                "| Way | Median round trip, µs | Added, µs | p99, µs | Answered | Gateway's CPU | Players on a core |");
        System.out.println("|---|---|---|---|---|---|---|");
        try (gateway;
                server) {
            measure("UDP, no gateway", () -> BareClient.udp(server.endpoint.localAddress()));
            measure("UDP, `--relay`", () -> BareClient.udp(relay));
            measure("WebTransport, `--server`", through(Carriage.WEBTRANSPORT, "direct"));
            measure("WebTransport, `--relay`", through(Carriage.WEBTRANSPORT, "relayed"));
            measure("WebSocket, `--server`", through(Carriage.WEBSOCKET, "direct"));
            measure("WebSocket, `--relay`", through(Carriage.WEBSOCKET, "relayed"));
        }
    }

    private Dialer through(Carriage carriage, String name) {
        return () -> BareClient.open(carriage, gateway.address("127.0.0.1", name));
    }

    private void measure(String way, Dialer dialer) throws Exception {
        List<BareClient> clients = new ArrayList<>();
        for (int i = 0; i < players; i++) {
            clients.add(dialer.open());
        }
        long fromNs = System.nanoTime() + SECONDS.toNanos(seconds); // The warm-up is as long as the measurement.
        long untilNs = fromNs + SECONDS.toNanos(seconds);
        LongStream.Builder roundTrips = LongStream.builder();
        LongAdder sent = new LongAdder();
        List<Future<?>> ticks = new ArrayList<>();
        for (BareClient client : clients) {
            client.listener = answer -> {
                long dueNs = BareServer.numberOf(answer);
                if (dueNs >= fromNs && dueNs < untilNs) {
                    roundTrips.add(System.nanoTime() - dueNs);
                }
            };
            long delayNs = TICK_NS * ticks.size() / players;
            long[] dueNs = {System.nanoTime() + delayNs};
            Runnable tick = () -> {
                sent.add(dueNs[0] >= fromNs && dueNs[0] < untilNs ? 1 : 0);
                client.send(BareServer.request(UP_BYTES, DOWN_BYTES, dueNs[0]));
                dueNs[0] += TICK_NS;
            };
            ticks.add(BareClient.LOOP.scheduleAtFixedRate(tick, delayNs, TICK_NS, NANOSECONDS));
        }
        NANOSECONDS.sleep(fromNs - System.nanoTime());
        long startCpuNs = gatewayCpuNs();
        NANOSECONDS.sleep(untilNs - System.nanoTime());
        double cores = (double) (gatewayCpuNs() - startCpuNs) / (untilNs - fromNs);
        SECONDS.sleep(1);
        ticks.forEach(tick -> tick.cancel(false));
        clients.forEach(BareClient::close);
        report(way, roundTrips.build().sorted().toArray(), sent.sum(), cores);
    }

    private void report(String way, long[] sortedNs, long sent, double cores) {
        if (sortedNs.length == 0) {
            throw new IllegalStateException(way + " got no answers in time: use fewer players or a quiet machine");
        }
        double medianMicros = sortedNs[sortedNs.length / 2] / 1e3;
        boolean straight = straightMicros == 0;
        straightMicros = straight ? medianMicros : straightMicros;
        double answered = (double) sortedNs.length / sent;
        String cost = String.format(Locale.ROOT, "%.0f%% | %,.0f", 100 * cores, players * answered / cores);
        System.out.printf(
                Locale.ROOT,
                "| %s | %,.0f | %,.0f | %,.0f | %.2f%% | %s |%n",
                way,
                medianMicros,
                medianMicros - straightMicros,
                sortedNs[sortedNs.length * 99 / 100] / 1e3,
                100 * answered,
                straight ? "|" : cost);
    }

    private static long gatewayCpuNs() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("tickwire-gateway"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }
}
