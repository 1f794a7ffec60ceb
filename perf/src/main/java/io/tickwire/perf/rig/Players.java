package io.tickwire.perf.rig;

import static java.time.Duration.ofSeconds;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Clients that each send at a fixed rate, spread evenly over the tick. A message is timed from when it was due, so a
 * stall is charged to every message that it delays. The loop sleeps up to 1 ms, which is part of every peer's figure.
 */
final class Players implements Clients.Turn {
    private static final int BURST = 256;

    /** At 60 datagrams a second, estimates of loss and RTT need longer than the compiler does. */
    private static final Duration LEARNING_THE_LINK = ofSeconds(5);

    private final Clients clients;
    private final double intervalNs;
    private long startNs = System.nanoTime();
    private long next;

    Players(Clients clients, int ratePerSecond) {
        this.clients = clients;
        this.intervalNs = 1e9 / ratePerSecond / clients.count();
    }

    static Map<Metric, Double> run(Trial trial, int ratePerSecond) throws IOException {
        try (RemoteServer server = new RemoteServer(trial)) {
            return play(trial, server, server.addresses(), ratePerSecond, Duration.ZERO);
        }
    }

    static Map<Metric, Double> runThroughLoss(Trial trial, int ratePerSecond) throws IOException {
        try (RemoteServer server = new RemoteServer(trial);
                Tools proxies = new Tools()) {
            List<InetSocketAddress> addresses = new ArrayList<>();
            for (InetSocketAddress address : server.addresses()) {
                addresses.add(proxies.lossyProxy(address));
            }
            return play(trial, server, addresses, ratePerSecond, LEARNING_THE_LINK);
        }
    }

    private static Map<Metric, Double> play(
            Trial trial, RemoteServer server, List<InetSocketAddress> addresses, int ratePerSecond, Duration learning)
            throws IOException {
        try (Clients clients = Clients.connect(trial, addresses)) {
            Players players = new Players(clients, ratePerSecond);
            Clients.run(learning, players);
            Warmup.run(trial, server, players);
            server.mark();
            Usage start = clients.usage();
            clients.latencies.restart();
            Clients.run(trial.duration(), players);
            server.mark();
            Usage client = clients.usage().since(start);
            clients.settle();
            Usage served = server.betweenMarks();
            Map<Metric, Double> figures = clients.latencies.save(trial);
            figures.put(Metric.CPU, client.cpuUsPerMessage() + served.cpuUsPerMessage());
            figures.put(Metric.SERVER_CPU, served.cpuUsPerMessage());
            figures.put(Metric.GARBAGE, client.garbagePerMessage() + served.garbagePerMessage());
            if (served.datagrams() > 0) {
                figures.put(Metric.SERVER_GARBAGE, (double) served.allocatedBytes() / served.datagrams());
            }
            return figures;
        }
    }

    @Override
    public void dropBacklog() {
        startNs += Math.max(0, System.nanoTime() - dueNs());
    }

    private long dueNs() {
        return startNs + (long) (next * intervalNs);
    }

    @Override
    public void run(long nowNs) throws IOException {
        int taken = 0;
        while (taken < BURST && nowNs - dueNs() >= 0 && clients.offer((int) (next % clients.count()), dueNs())) {
            next++;
            taken++;
        }
        clients.node.flush();
        clients.node.poll(taken < BURST);
    }
}
