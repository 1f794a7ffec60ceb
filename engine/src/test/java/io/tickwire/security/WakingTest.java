package io.tickwire.security;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Timing;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.codec.handshake.RestartPackets;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.Sleep;
import io.tickwire.udt.Udt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One end sleeps or is frozen, and has to learn whether its peer still knows it. */
class WakingTest {
    @Test
    void aFreezeCountsAgainstNeitherAJoinNorAClose() {
        World frozen = World.started();
        Party client = frozen.dial(frozen.pinned());
        frozen.sim.runFor(ofMillis(10));
        client.host.pause(ofSeconds(12));
        frozen.sim.runFor(ofSeconds(12));
        frozen.awaitOpen(client).say("last");
        client.connection().close("");
        client.host.uplink().dropNext(1);
        frozen.sim.runFor(ofMillis(10));
        client.host.pause(ofSeconds(7));
        frozen.sim.runFor(ofSeconds(8));

        assertThat(frozen.server.messages).containsExactly("last");
        assertThat(client.closed).singleElement().matches(reason -> !reason.unconfirmedData());
    }

    private final World world = World.started();

    private void sleep(Party party, int seconds, boolean radioOff, boolean clockStops) {
        party.host.sleep(
                ofSeconds(seconds),
                Stream.of(Sleep.values())
                        .filter(effect -> effect == Sleep.RADIO_OFF ? radioOff : clockStops)
                        .toArray(Sleep[]::new));
    }

    private static Stream<Object[]> sleeps() {
        return IntStream.range(0, 32)
                .mapToObj(bits -> IntStream.range(0, 5)
                        .mapToObj(bit -> (bits >> bit & 1) != 0)
                        .toArray());
    }

    private Party join(boolean udt) {
        Party client = world.client();
        if (udt) {
            Udt.listen(world.server.endpoint);
            Udt.connect(client.endpoint, world.address, Udt.Mode.MESSAGE);
        } else {
            client.endpoint.connect(world.pinned());
        }
        world.awaitOpen(client);
        world.sim.runFor(ofMillis(700));
        return client;
    }

    @ParameterizedTest(name = "server {0}, UDT {1}, radio off {2}, clock stops {3}, stale datagram {4}")
    @MethodSource("sleeps")
    void aShortSleepIsSurvivedAndALongOneIsKnownWithinASecond(
            boolean server, boolean udt, boolean radioOff, boolean clockStops, boolean stale) {
        Party client = join(udt);
        Party sleeper = server ? world.server : client;
        Party peer = server ? client : world.server;
        sleep(sleeper, 5, radioOff, clockStops);
        world.sim.runFor(ofSeconds(20));
        assertThat(sleeper.closed).isEmpty();
        assertThat(peer.closed).isEmpty();

        sleep(sleeper, 60, radioOff, clockStops);
        if (stale) { // The peer's last message waits in the socket, and its close does not.
            peer.connection().send(peer.connection().protocol().channels().get(0), new byte[1]);
            world.sim.after(ofMillis(100), () -> peer.host.uplink().outage(ofSeconds(59)));
        }
        world.sim.runFor(ofSeconds(61));
        assertThat(sleeper.closed).hasSize(1);
    }

    @Test
    void aClientThatWasDroppedInAnOutageIsToldWithProof() {
        world.start(builder -> builder.key(World.KEY).set(Timing.IDLE_TIMEOUT, ofSeconds(2)));
        Party client = join(false);
        client.host.bothWays(link -> link.outage(ofSeconds(6)));
        world.sim.runFor(ofSeconds(6));
        client.say("still here");
        world.sim.runUntil(() -> !client.closed.isEmpty(), ofSeconds(1));

        assertThat(client.closed)
                .extracting(CloseReason::cause, CloseReason::text)
                .containsExactly(tuple(Cause.RESET, "the server has ended this connection"));

        byte[] unmarked = world.first(PacketType.RUN_QUERY).toBytes();
        unmarked[26] = 0;
        List<Integer> words = new ArrayList<>();
        world.stranger.onDatagram(reply -> words.add(RestartPackets.restarted(reply.buffer())));
        world.stranger.send(world.address, World.checksummed(unmarked));
        world.sim.runFor(World.RTT);
        assertThat(words).as("what a client of the base wire is told").containsExactly(RestartPackets.RESTARTED);
    }

    @Test
    void aReplyThatWasAlteredToSayEndedEndsNothing() {
        Party client = join(false);
        client.say("hello");
        SimDatagram session =
                world.next(sent -> World.isSession(sent) && sent.to().equals(world.address));
        byte[] hint = new byte[RestartPackets.UNKNOWN_BYTES];
        RestartPackets.writeUnknown(new UnsafeBuffer(hint), SessionHeader.connectionId(session.buffer()));
        world.stranger.sendFrom(world.address, session.from(), World.checksummed(hint));
        SimDatagram reply = world.next(World.is(PacketType.RUN_REPLY));
        byte[] altered = reply.toBytes();
        altered[10] = RestartPackets.ENDED;
        world.inject(reply, World.checksummed(altered));

        assertThat(client.counter("handshake_forged")).isOne();
        world.assertTalks(client);
    }

    @Test
    void aRestartDuringAShortSleepIsKnownWithinASecond() {
        Party client = join(false);
        sleep(client, 3, true, true);
        world.start(builder -> builder.key(World.KEY));
        world.sim.runFor(ofSeconds(4));

        assertThat(client.closed).extracting(CloseReason::cause).containsExactly(Cause.RESET);
    }

    @Test
    void aStepOfTheWallClockOrASleepOfBothEndsEndsNothing() {
        Party client = join(false);
        world.serverHost.shiftWallClock(Duration.ofHours(1));
        client.host.shiftWallClock(Duration.ofHours(1));
        world.sim.runFor(ofSeconds(3));
        sleep(client, 60, true, true);
        sleep(world.server, 60, true, true);
        world.sim.runFor(ofSeconds(63));

        world.assertTalks(client);
    }
}
