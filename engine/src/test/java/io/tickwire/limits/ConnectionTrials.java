package io.tickwire.limits;

import static io.tickwire.limits.Rig.DEFAULTS;
import static io.tickwire.limits.Rig.RELIABLE;
import static io.tickwire.limits.Rig.UNRELIABLE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Limits;
import io.tickwire.SendResult;
import io.tickwire.Timing;
import io.tickwire.sim.SimDatagram;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The limits of an open native connection. */
final class ConnectionTrials {
    static final int BLOCK_BYTES = 1472;

    /** Takes a block and a datagram of its own. */
    private static final int FULL_BYTES = 1100;

    private ConnectionTrials() {}

    /** Lowered, since no end may send ten times the default. */
    public static void thePeersMaxMessageBytes(Rig rig) {
        rig.server(builder -> builder.set(Limits.MAX_MESSAGE_BYTES, 100_000));
        Party client = rig.client(DEFAULTS);

        assertThat(rig.connect(client).send(RELIABLE, new byte[1_000_000])).isEqualTo(SendResult.TOO_LARGE);
        assertThat(client.endpoint.memoryInUseBytes()).isZero();
        rig.checkServes();
    }

    public static void datagramBytes(Rig rig) {
        Party server = rig.server(DEFAULTS);
        Party client = rig.client(DEFAULTS);
        SimDatagram held = holdBack(rig, client, rig.connect(client));
        client.host.rawSocket(0).sendFrom(held.from(), held.to(), Arrays.copyOf(held.toBytes(), 12_000));
        rig.sim.runFor(ofMillis(100));

        assertThat(server.counter("dropped_malformed")).isOne();
        rig.checkServes();
    }

    public static void channelQueueBytes(Rig rig) {
        Party server = rig.server(DEFAULTS);
        backPressures(rig, server, rig.client(DEFAULTS), Limits.CHANNEL_QUEUE_BYTES.defaultValue());
    }

    private static void backPressures(Rig rig, Party server, Party client, int limitBytes) {
        Connection connection = rig.connect(client);
        byte[] message = new byte[1024];
        List<SendResult> results = new ArrayList<>();
        for (int i = 0; i < 10 * limitBytes / message.length; i++) {
            results.add(connection.send(RELIABLE, message));
        }
        int queued = results.indexOf(SendResult.BACK_PRESSURED);

        assertThat(queued * message.length).isBetween(limitBytes * 9 / 10, limitBytes);
        assertThat(results.subList(queued, results.size())).containsOnly(SendResult.BACK_PRESSURED);
        rig.pump(client, connection, RELIABLE, 1, message.length);
        rig.sim.runUntil(() -> server.messages == queued + 1, ofSeconds(5));
        rig.checkServes();
    }

    /** The 81,920 messages are also ten replay windows of datagrams. The pool is raised so that the window binds. */
    public static void windowBlocksAndTheReplayWindow(Rig rig) {
        int window = Limits.WINDOW_BLOCKS.defaultValue();
        Party server = rig.server(builder -> builder.set(Limits.MEMORY_BYTES, 1L << 27));
        Party client = rig.client(DEFAULTS);
        Connection connection = rig.connect(client);
        SimDatagram held = holdBack(rig, client, connection);

        server.polling = false;
        rig.pump(client, connection, RELIABLE, 10 * window, FULL_BYTES);
        rig.sim.runFor(ofSeconds(3));
        assertThat(server.endpoint.memoryInUseBytes()).isBetween(1L, (long) window * BLOCK_BYTES);
        server.resumePolling();
        rig.sim.runUntil(() -> server.messages == 10 * window, ofSeconds(20));

        server.polling = false;
        rig.pump(client, connection, UNRELIABLE, 10 * window, FULL_BYTES);
        rig.sim.runFor(ofSeconds(20));
        server.resumePolling();
        assertThat(server.messages).isEqualTo(11 * window);
        assertThat(server.counter("dropped_beyond_window")).isEqualTo(9 * window);
        assertThat(server.peakMemoryBytes).isEqualTo((long) window * BLOCK_BYTES);

        client.host.rawSocket(0).sendFrom(held.from(), held.to(), held.toBytes());
        rig.sim.runFor(ofMillis(100));
        assertThat(server.counter("dropped_replayed")).isOne();
        rig.checkServes();
    }

    /** Lowered, since the clients' pool must hold all ten times at once. */
    public static void memoryBytes(Rig rig) {
        Party server = rig.server(
                builder -> builder.set(Limits.MEMORY_BYTES, 1_000_000L).set(Limits.MAX_MESSAGE_BYTES, 100_000));
        Party crowd = rig.client(builder -> builder.set(Limits.MEMORY_BYTES, 1L << 25));
        List<Connection> connections = rig.dial(crowd, 100);
        rig.sim.runUntil(() -> server.opens == 100 && crowd.opens == 100, ofSeconds(1));
        connections.forEach(connection -> rig.pump(crowd, connection, RELIABLE, 1, 100_000));
        rig.sim.runUntil(() -> server.messages > 0, ofSeconds(1));
        rig.checkServes();
        rig.sim.runUntil(() -> server.messages == 101 || !server.closes.isEmpty(), ofSeconds(60));
        assertThat(server.causes()).isEmpty();
        assertThat(server.counter("dropped_no_memory")).isZero();
        assertThat(server.peakMemoryBytes).isBetween(100_000L, 1_000_000L);
        rig.checkServes();
    }

    public static void inboundMessagesPerSecond(Rig rig) {
        Party server = rig.server(builder -> builder.set(Limits.INBOUND_MESSAGES_PER_SECOND, 1000));
        server.host.every(ofMillis(10), () -> {});
        Party client = rig.client(DEFAULTS);
        rig.pump(client, rig.connect(client), RELIABLE, 10_000, 10);
        rig.sim.runFor(ofSeconds(1));

        assertThat(server.messages).isBetween(1000, 1250);
        rig.checkServes();
        rig.sim.runUntil(() -> server.messages == 10_001, ofSeconds(10));
    }

    /** Lowered, since a flow of ten times the default fills its datagrams and leaves repeats no room. */
    public static void repeatBytesPerSecond(Rig rig) {
        Party server = rig.server(DEFAULTS);
        Party client = rig.client(builder -> builder.set(Limits.REPEAT_BYTES_PER_SECOND, 1000));
        Connection connection = rig.connect(client);
        client.host.bothWays(link -> link.delay(ofMillis(25)).loss(0.1));
        for (int i = 0; i < 1000; i++) {
            connection.send(RELIABLE, new byte[100]);
            rig.sim.runFor(ofMillis(10));
        }
        rig.sim.runUntil(() -> server.messages == 1000, ofSeconds(5));

        assertThat(client.counter("blocks_repeated")).isBetween(50L, 110L);
    }

    public static void idleTimeoutAndCloseTimeout(Rig rig) {
        Party server = rig.server(DEFAULTS);
        Party client = rig.client(DEFAULTS);
        Connection connection = rig.connect(client);
        client.host.uplink().outage(ofSeconds(100));
        connection.send(RELIABLE, new byte[100_000]);
        connection.close("");

        rig.sim.runFor(ofMillis(5100));
        assertThat(client.closes).containsExactly(new CloseReason(Cause.CLOSED, "", true));
        assertThat(client.endpoint.memoryInUseBytes()).isZero();
        rig.sim.runFor(ofSeconds(5));
        assertThat(server.causes()).containsExactly(Cause.TIMED_OUT);
        rig.sim.runFor(ofSeconds(90));
        rig.checkServes();
    }

    public static void slowPeerTimeout(Rig rig) {
        Party server =
                rig.server(builder -> builder.set(Limits.WINDOW_BLOCKS, 32).set(Limits.MAX_MESSAGE_BYTES, 2000));
        Party client = rig.client(builder -> builder.set(Timing.SLOW_PEER_TIMEOUT, ofSeconds(1)));
        Connection connection = rig.connect(client);
        server.polling = false;
        rig.pump(client, connection, RELIABLE, 1000, FULL_BYTES);
        rig.sim.runFor(ofMillis(1100));

        assertThat(client.causes()).containsExactly(Cause.TOO_SLOW);
        assertThat(client.endpoint.memoryInUseBytes()).isZero();
        rig.sim.runFor(ofSeconds(9));
        server.resumePolling();
        rig.checkServes();
    }

    /** Takes a client's next datagram off the link. */
    private static SimDatagram holdBack(Rig rig, Party client, Connection connection) {
        List<SimDatagram> held = new ArrayList<>();
        client.host.uplink().dropIf(datagram -> held.isEmpty() && held.add(datagram.copy()));
        connection.send(UNRELIABLE, new byte[1]);
        rig.sim.runFor(ofMillis(100));
        return held.get(0);
    }
}
