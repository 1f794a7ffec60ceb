package io.tickwire.perf.rig;

import java.io.IOException;
import java.util.Map;

/** Sends a message as soon as the one before has come back. */
final class PingPong {
    private PingPong() {}

    static Map<Metric, Double> run(Trial trial) throws IOException {
        try (RemoteServer server = new RemoteServer(trial);
                Clients clients = Clients.connect(trial, server.addresses())) {
            Clients.Turn turn = nowNs -> {
                if (clients.received() == clients.sent() && clients.offer(0, nowNs)) {
                    clients.node.flush();
                }
                clients.node.poll(true);
            };
            Warmup.run(trial, server, turn);
            clients.latencies.restart();
            Clients.run(trial.duration(), turn);
            clients.settle();
            return clients.latencies.save(trial);
        }
    }
}
