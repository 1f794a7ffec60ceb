package io.tickwire.perf.rig;

import static io.tickwire.perf.rig.Broadcast.TICKS_PER_SECOND;

import java.io.IOException;
import java.util.Map;

/** Measures what a player's tick costs a server on one core: an input received, and a snapshot sent. */
final class PlayerCost {
    /** A server that skipped its work would look cheap. The rest allows for the ticks that the measurement cuts. */
    private static final double LEAST_SHARE = 0.95;

    private PlayerCost() {}

    static Map<Metric, Double> run(Trial trial) throws IOException {
        try (RemoteServer server = new RemoteServer(trial);
                Clients clients = Clients.connect(trial, server.addresses())) {
            Cores.giveOneTo(server.pid());
            Players players = new Players(clients, TICKS_PER_SECOND);
            Warmup.run(trial, server, players);
            server.mark();
            long receivedBefore = clients.received();
            Clients.run(trial.duration(), players);
            server.mark();
            long snapshots = clients.received() - receivedBefore;
            Usage served = server.betweenMarks();
            clients.requireNoFault();
            double ticks = served.timeNs() / 1e9 * TICKS_PER_SECOND;
            long done = Math.min(snapshots, served.messages());
            if (done < LEAST_SHARE * (ticks - 1) * clients.count()) {
                throw new IOException("only %d inputs and %d snapshots arrived in %.0f ticks"
                        .formatted(served.messages(), snapshots, ticks));
            }
            double playerTicks = ticks * clients.count();
            return Map.of(
                    Metric.PLAYER_CPU, served.cpuNs() / 1e3 / playerTicks,
                    Metric.CORE_SHARE, served.percentOfACore(),
                    Metric.PLAYER_GARBAGE, served.allocatedBytes() / playerTicks);
        }
    }
}
