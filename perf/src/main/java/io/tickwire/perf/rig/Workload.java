package io.tickwire.perf.rig;

import static io.tickwire.perf.rig.Metric.ADDED_P99;
import static io.tickwire.perf.rig.Metric.BYTE_RATE;
import static io.tickwire.perf.rig.Metric.CLIENTS_SHARE;
import static io.tickwire.perf.rig.Metric.CORE_SHARE;
import static io.tickwire.perf.rig.Metric.CPU;
import static io.tickwire.perf.rig.Metric.GARBAGE;
import static io.tickwire.perf.rig.Metric.IP_BYTES;
import static io.tickwire.perf.rig.Metric.MEMORY;
import static io.tickwire.perf.rig.Metric.MESSAGE_RATE;
import static io.tickwire.perf.rig.Metric.P50;
import static io.tickwire.perf.rig.Metric.P99;
import static io.tickwire.perf.rig.Metric.P999;
import static io.tickwire.perf.rig.Metric.SECONDS_TAKEN;
import static io.tickwire.perf.rig.Metric.SERVER_CPU;
import static io.tickwire.perf.rig.Metric.SERVER_GARBAGE;

import io.tickwire.perf.peer.Peer;
import io.tickwire.perf.peer.Setup;
import io.tickwire.perf.peer.Setup.Exchange;
import io.tickwire.tools.proxy.LossPattern;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The catalogue: each workload with its figures, the first of which gives the ratio, and its usual peers. */
public enum Workload {
    PING_PONG(
            "64-byte round trips, one at a time; +defaults, +thread and +sleep wait asleep, and the rest spin",
            "bare tickwire tickwire+fast tickwire+aes+fast tcp aeron quic kcp"
                    + " bare+sleep tickwire+defaults+sleep quic+sleep tickwire+defaults quic+thread",
            P50,
            P99,
            P999,
            GARBAGE),
    FLOOD(
            "64-byte messages one way, as fast as they go",
            "bare tickwire+defaults tickwire tickwire+thread tickwire+chacha tickwire+aes tickwire+fast"
                    + " tickwire+aes+fast tickwire+windowBlocks=1000 tickwire+windowBlocks=10000"
                    + " tcp aeron quic kcp",
            MESSAGE_RATE,
            GARBAGE),
    BULK(
            "messages that fill a datagram, one way, as fast as they go",
            "bare tickwire+defaults tickwire tickwire+chacha tickwire+aes tickwire+fast tickwire+aes+fast"
                    + " tcp aeron quic kcp",
            BYTE_RATE,
            GARBAGE),
    PLAYERS(
            "1,000 players at 60 Hz, 100 bytes, echoed",
            "bare tickwire tickwire+chacha tickwire+chacha+thread tickwire+chacha+fast tcp quic kcp",
            CPU,
            SERVER_CPU,
            P50,
            P99,
            GARBAGE,
            SERVER_GARBAGE),
    FEW_PLAYERS(
            "100 players at 600 Hz: the same messages on a tenth of the connections",
            "bare tickwire+chacha",
            CPU,
            SERVER_CPU,
            P50,
            P99),
    PLAYERS_600(
            "600 players at 60 Hz, 100 bytes, echoed",
            "bare tickwire+defaults tickwire+defaults+baseline kcp",
            SERVER_CPU,
            P50,
            P99,
            CPU,
            GARBAGE,
            SERVER_GARBAGE),
    PLAYER_COST(
            "a game loop with 1,000 players at 30 Hz: 32 bytes from each, and a 600-byte snapshot to each",
            "bare tickwire+defaults tickwire+defaults+baseline kcp",
            Metric.PLAYER_CPU,
            CORE_SHARE,
            Metric.PLAYER_GARBAGE),
    TICK(
            "players on one core of the server, with a 600-byte snapshot each at 30 Hz and a p99 of 10 ms",
            "bare tickwire+defaults tickwire+chacha+fast tcp quic kcp",
            Metric.PLAYERS,
            P50,
            P99,
            CORE_SHARE,
            CLIENTS_SHARE),
    LOSSY_SPELLS(
            "20 players at 60 Hz, 100 bytes, timed one way through 50 ms and rare loss with spells each way",
            "tickwire+defaults tickwire+defaults+baseline aeron quic kcp",
            P999,
            P50,
            P99,
            IP_BYTES),
    LOSSY(
            "20 players at 60 Hz, 100 bytes, timed one way through 50 ms and 5% loss each way",
            "tickwire+defaults tickwire+defaults+baseline aeron quic kcp", P99, P50, P999, IP_BYTES),
    LOSSY_1000(
            "the same with 1,000 bytes",
            "tickwire+defaults tickwire+defaults+baseline aeron quic kcp",
            P99,
            P50,
            P999,
            IP_BYTES),
    LOSSY_2500(
            "the same with 2,500 bytes",
            "tickwire+defaults tickwire+defaults+baseline aeron quic kcp",
            P99,
            P50,
            P999,
            IP_BYTES),
    IDLE("a server with 10,000 idle connections", "tickwire+defaults", MEMORY, CORE_SHARE),
    JOIN("1,000 clients join at once beside 100 players", "tickwire+defaults", ADDED_P99, P99, SECONDS_TAKEN),
    DOWNLOAD(
            "100 clients join and download a 2 MiB map beside 100 players",
            "tickwire+defaults",
            ADDED_P99,
            P99,
            SECONDS_TAKEN),
    SERVE_LOAD(
            "tickwire serve and tickwire load: 1,000 players at 60 Hz, 100 bytes",
            "tickwire+defaults+other-jdk tickwire+defaults tickwire+defaults+baseline",
            P99,
            P50,
            P999),
    OVERLOAD(
            "the same with 2,000 players, which is more than two cores can carry",
            "tickwire+defaults+other-jdk tickwire+defaults",
            P99,
            P50,
            P999),
    SEND(
            "tickwire send of a file, from start to exit",
            "tickwire+defaults+other-jdk tickwire+defaults tickwire+defaults+baseline",
            BYTE_RATE);

    private final String description;
    private final String peers;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes an immutable list.
    private final List<Metric> metrics;

    Workload(String description, String peers, Metric... metrics) {
        this.description = description;
        this.peers = peers;
        this.metrics = List.of(metrics);
    }

    /** Returns the workload of this label, or throws {@link IllegalArgumentException} with the choices. */
    public static Workload parse(String label) {
        return Stream.of(values())
                .filter(workload -> workload.label().equals(label))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("unknown workload '" + label + "': choose from "
                        + Stream.of(values()).map(Workload::label).toList()));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String description() {
        return description;
    }

    public List<Metric> metrics() {
        return metrics;
    }

    /** Returns the peers that run unless others are named. Ratios are to the first. */
    public List<Peer> usualPeers() {
        return Stream.of(peers.split(" ")).map(Peer::parse).toList();
    }

    /** Tells whether the workload means anything for a peer. */
    public boolean suits(Peer peer) {
        if (peer.isOnlyForPingPong()) {
            return this == PING_PONG;
        }
        return switch (this) {
            case PING_PONG, FLOOD, BULK, PLAYERS, FEW_PLAYERS, PLAYERS_600 -> true;
            // An Aeron server must set up the streams of all players that may come.
            case TICK, PLAYER_COST -> peer.transport() != Peer.Transport.AERON;
            case LOSSY_SPELLS, LOSSY, LOSSY_1000, LOSSY_2500 ->
                peer.isReliable() && peer.transport() != Peer.Transport.TCP;
            case IDLE, JOIN, DOWNLOAD -> peer.transport() == Peer.Transport.TICKWIRE;
            case SERVE_LOAD, OVERLOAD, SEND -> usualPeers().contains(peer);
        };
    }

    /** Returns why this machine cannot run the workload, if it cannot. */
    public Optional<String> obstacle() {
        return setup().ticks() ? Cores.obstacle().map(need -> "in " + label() + " " + need) : Optional.empty();
    }

    Setup setup() {
        return switch (this) {
            case PING_PONG -> new Setup(1, 64, Exchange.ECHO, 0);
            case FLOOD -> new Setup(1, 64, Exchange.STREAM, 0);
            case BULK, SEND -> new Setup(1, Setup.FULL, Exchange.STREAM, 0);
            case PLAYERS, SERVE_LOAD -> new Setup(1000, 100, Exchange.ECHO, 1);
            case OVERLOAD -> new Setup(2000, 100, Exchange.ECHO, 1);
            case FEW_PLAYERS, JOIN, DOWNLOAD -> new Setup(100, 100, Exchange.ECHO, 1);
            case PLAYERS_600 -> new Setup(600, 100, Exchange.ECHO, 1);
            case PLAYER_COST -> new Setup(1000, 32, Exchange.GAME_LOOP, 1);
            case TICK -> new Setup(6400, 32, Exchange.TICK, 1);
            case LOSSY_SPELLS, LOSSY -> new Setup(20, 100, Exchange.ONE_WAY, 1);
            case LOSSY_1000 -> new Setup(20, 1000, Exchange.ONE_WAY, 1);
            case LOSSY_2500 -> new Setup(20, 2500, Exchange.ONE_WAY, 1);
            case IDLE -> new Setup(10_000, 100, Exchange.ECHO, 1);
        };
    }

    Map<Metric, Double> run(Trial trial) throws IOException {
        return switch (this) {
            case PING_PONG -> PingPong.run(trial);
            case FLOOD, BULK -> Flood.run(trial);
            case PLAYERS, PLAYERS_600 -> Players.run(trial, 60);
            case FEW_PLAYERS -> Players.run(trial, 600);
            case PLAYER_COST -> PlayerCost.run(trial);
            case TICK -> Capacity.run(trial);
            case LOSSY_SPELLS -> Lossy.run(trial, LossPattern.SPELLS);
            case LOSSY, LOSSY_1000, LOSSY_2500 -> Lossy.run(trial, LossPattern.steady(0.05));
            case IDLE -> Idle.run(trial);
            case JOIN, DOWNLOAD -> CrowdArrival.run(trial);
            case SERVE_LOAD, OVERLOAD -> Tools.serveAndLoad(trial);
            case SEND -> Tools.send(trial);
        };
    }
}
