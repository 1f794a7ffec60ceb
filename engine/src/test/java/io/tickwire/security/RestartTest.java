package io.tickwire.security;

import static io.tickwire.security.World.KEY;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.codec.handshake.RestartPackets;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestartTest {
    private final World world = World.started();

    @ParameterizedTest
    @CsvSource({"true, 0, 500", "false, 0, 500", "true, 0.2, 1000"})
    void aClientSoonLearnsOfARestart(boolean encrypted, double loss, int limitMs) {
        UnaryOperator<Endpoint.Builder> settings = builder -> encrypted ? builder.key(KEY) : builder.plaintext();
        Ticket ticket = encrypted ? world.pinned() : Ticket.plaintext(world.address);
        Party client = world.start(settings).join(ticket);
        world.start(settings).serverHost.bothWays(link -> link.loss(loss));
        client.host.every(ofMillis(16), () -> client.connection().send(World.CHAT, new byte[1]));
        world.sim.runUntil(() -> !client.closed.isEmpty(), ofMillis(limitMs));

        assertThat(client.closed).extracting(CloseReason::cause).containsExactly(Cause.RESET);
        world.assertTalks(world.join(ticket));
    }

    @ParameterizedTest
    @ValueSource(strings = {"key", "name"})
    void aServerWithAnotherKeyOrNameCannotReportOne(String what) {
        Party client = world.join(world.pinned());
        world.start(builder -> what.equals("key")
                ? builder.key(Key.insecureFromSeed(2))
                : builder.key(KEY).set(Security.SERVER_NAME, "other"));
        world.sim.runFor(ofSeconds(12));

        assertThat(client.closed).extracting(CloseReason::cause).containsExactly(Cause.TIMED_OUT);
        assertThat(client.counter("handshake_forged")).isPositive();
    }

    @Test
    void aSiblingWithTheSameKeyCannotEndALiveConnection() {
        Party client = world.join(world.pinned());
        SimHost sibling = world.sim.host("10.0.0.2");
        sibling.builder(World.GAME).key(KEY).listen(sibling.address(7777));
        relay(client, sibling.address(7777));
        world.serverHost.uplink().outage(ofSeconds(5));
        world.sim.runFor(ofSeconds(6));

        assertThat(client.counter("handshake_forged")).isPositive();
        world.assertTalks(client);
    }

    /** Copies a client's datagrams to another server, and passes the replies off as its own server's. */
    private void relay(Party client, InetSocketAddress other) {
        InetSocketAddress clientAddress = world.first(PacketType.HELLO).from();
        client.host.uplink().tap(datagram -> world.stranger.send(other, datagram.toBytes()));
        world.stranger.onDatagram(reply -> world.stranger.sendFrom(world.address, clientAddress, reply.toBytes()));
    }

    @Test
    void norCanATwinThatSharesEvenItsAddress() {
        Party client = world.join(world.pinned());
        World twin = new World(2).start(builder -> builder.key(KEY));
        InetSocketAddress clientAddress = world.first(PacketType.HELLO).from();
        List<byte[]> replies = new ArrayList<>();
        twin.stranger.onDatagram(reply -> {
            replies.add(reply.toBytes());
            world.stranger.sendFrom(world.address, clientAddress, reply.toBytes());
        });
        client.host.uplink().tap(datagram -> {
            twin.stranger.send(twin.address, datagram.toBytes());
            twin.sim.runFor(World.RTT);
        });
        world.sim.runFor(ofSeconds(30));

        assertThat(replies).anyMatch(reply -> reply[0] == PacketType.RUN_REPLY.code() && reply[10] == 1);
        assertThat(client.counter("handshake_forged"))
                .as("the twin's tags are good")
                .isZero();
        world.assertTalks(client);
    }

    @Test
    void norCanHintsAndRepliesGatheredFromTheServerItself() {
        Party client = world.join(world.pinned());
        client.say("hello");
        SimDatagram session = world.next(
                datagram -> World.isSession(datagram) && datagram.to().equals(world.address));
        byte[] hint = new byte[RestartPackets.UNKNOWN_BYTES];
        RestartPackets.writeUnknown(new UnsafeBuffer(hint), session.buffer().getInt(1, BIG_ENDIAN));
        world.stranger.sendFrom(world.address, session.from(), World.checksummed(hint));
        client.host.uplink().outage(ofSeconds(3));
        SimDatagram query = world.next(World.is(PacketType.RUN_QUERY));
        world.stranger.onDatagram(reply -> world.stranger.sendFrom(world.address, session.from(), reply.toBytes()));
        world.stranger.send(world.address, World.checksummed(World.flipped(query, 12 * 8))); // Another run id.
        world.sim.runFor(ofSeconds(4));

        assertThat(RestartPackets.restarted(world.first(PacketType.RUN_REPLY).buffer()))
                .isOne();
        assertThat(client.counter("handshake_forged")).isOne();
        world.assertTalks(client);
    }

    @Test
    void hintsAreSmallAndRationed() {
        byte[] datagram = Arrays.copyOf(new byte[] {(byte) 0xC0, 0, 1, 2, 3}, 13);
        world.sim.every(Duration.ofNanos(50_000), () -> world.stranger.send(world.address, datagram));
        world.sim.runFor(ofSeconds(1));
        assertThat(world.wire).hasSizeBetween(5000, 6001).allMatch(hint -> hint.length() < datagram.length);
    }
}
