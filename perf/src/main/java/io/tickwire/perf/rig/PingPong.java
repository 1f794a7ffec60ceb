package io.tickwire.perf.rig;

import java.io.IOException;
import java.util.Map;

/** Sends a message as soon as the one before has come back. */
final class PingPong {
    private PingPong() {}

    static Map<Metric, Double> run(Trial trial) throws IOException {
        try (RemoteServer server = new RemoteServer(trial);
                Clients clients = Clients.connect(trial, server.addresses())) {
            // Two sleepers that chance to share a processor never let it idle, which would hide its wake-up.
            if (trial.peer().sleeps() && Cores.obstacle().isEmpty()) {
                Cores.giveOneTo(server.pid());
            }
            Clients.Turn ping = nowNs -> {
                if (clients.received() == clients.sent()) {
                    clients.offer(0, nowNs);
                }
            };
            Clients.Turn turn = nowNs -> {
                ping.run(nowNs);
                clients.node.flush();
                clients.node.poll(true);
            };
            // Sent from the callback, a ping can share a datagram with the last echo's acknowledgement.
            clients.afterEachMessage(ping);
            Warmup.run(trial, server, turn);
            server.mark();
            Usage start = clients.usage();
            clients.latencies.restart();
            Clients.run(trial.duration(), turn);
            server.mark();
            Usage client = clients.usage().since(start);
            clients.afterEachMessage(nowNs -> {});
            clients.settle();
            Map<Metric, Double> figures = clients.latencies.save(trial);
            figures.put(
                    Metric.GARBAGE,
                    client.garbagePerMessage() + server.betweenMarks().garbagePerMessage());
            return figures;
        }
    }
}
