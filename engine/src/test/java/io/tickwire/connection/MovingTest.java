package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Ticket;
import io.tickwire.codec.session.Frames;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.sim.Task;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Play resumes within half a second and two round trips of a move, and watching for one costs next to nothing. */
class MovingTest {
    private static final int[][] CLIENT_AND_SERVER_HERTZ = {
        {60, 60}, {30, 20}, {60, 0}, {30, 0}, {5, 0}, {1, 30}, {0, 60}, {0, 20}, {0, 10}, {0, 5}
    };

    enum Move {
        ROUTE(SimHost::changeRoute),
        ADDRESS(SimHost::changeAddress),
        PORT((host, ip) -> host.rebindPorts());

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold no state.
        private final BiConsumer<SimHost, String> action;

        Move(BiConsumer<SimHost, String> action) {
            this.action = action;
        }
    }

    @ParameterizedTest
    @EnumSource
    void shouldResumeAtAnyRhythmAndDistance(Move move) {
        int seed = 0;
        for (int rttMs : new int[] {2, 60, 300}) {
            for (int[] hertz : CLIENT_AND_SERVER_HERTZ) {
                for (Channel channel : List.of(Pair.ORDERED, Pair.UNRELIABLE)) {
                    Pair pair = Pair.withSeed(++seed).rtt(ofMillis(rttMs)).connect();
                    play(pair.client, channel, hertz[0]);
                    play(pair.server, channel, hertz[1]);
                    pair.sim.runFor(ofMillis(1200 + pair.sim.random().nextInt(1000)));
                    long movedNs = pair.sim.nowNs();
                    move.action.accept(pair.client.host, "192.168.7.7");
                    pair.sim.runFor(ofMillis(1500));

                    String what = "%d Hz up, %d Hz down, %d ms, %s".formatted(hertz[0], hertz[1], rttMs, channel);
                    // What is lost of an unreliable stream is not resent, so a sparse one waits for its next message.
                    int nextMessageMs = channel == Pair.UNRELIABLE && hertz[1] == 5 ? 200 : 0;
                    Duration bound = ofMillis(500 + 2L * rttMs + nextMessageMs);
                    if (hertz[0] >= 5) {
                        assertThat(resumedAfter(pair.server, movedNs)).as(what).isLessThanOrEqualTo(bound);
                    }
                    if (hertz[1] > 0) {
                        assertThat(resumedAfter(pair.client, movedNs)).as(what).isLessThanOrEqualTo(bound);
                    }
                    assertThat(pair.server.counter("migrations")).as(what).isOne();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void shouldCarryTheFirstMessageAfterAnIdleMoveAndItsReply(Move move) {
        Pair pair = Pair.connect();
        pair.server.game = message -> pair.server.send(Pair.ORDERED, 0, 20);
        move.action.accept(pair.client.host, "192.168.7.7");
        pair.client.send(Pair.ORDERED, 0, 20);
        pair.sim.runFor(Pair.RTT.multipliedBy(2).plusMillis(500));

        assertThat(pair.client.received).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource
    void shouldDelayAMessageOfASlowStreamByNoMoreThanTheBound(Move move) {
        Pair pair = Pair.connect();
        play(pair.server, Pair.ORDERED, 1);
        pair.sim.runFor(ofMillis(4100));
        move.action.accept(pair.client.host, "192.168.7.7");
        pair.sim.runFor(ofSeconds(3));

        assertThat(pair.client.received).hasSize(7);
        assertThat(pair.client.latencyMs(Pair.ORDERED, 0, 100)).isLessThan(600);
    }

    @Test
    void shouldResumeWhenOnlyTheWayOutHasDied() {
        Pair pair = Pair.connect();
        play(pair.client, Pair.ORDERED, 30);
        play(pair.server, Pair.UNRELIABLE, 60);
        pair.sim.runFor(ofSeconds(1));
        pair.client.host.addresses("192.168.7.7", "10.0.1.1");
        pair.up.dropIf(datagram -> datagram.from().getHostString().equals("10.0.1.1"));
        long movedNs = pair.sim.nowNs();
        pair.sim.runFor(ofSeconds(1));

        assertThat(resumedAfter(pair.server, movedNs)).isLessThan(ofMillis(600));
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 700, 1100, 3000})
    void shouldFindAListenerThatWasBetweenNetworks(int offlineMs) {
        Pair pair = Pair.connect();
        play(pair.server, Pair.UNRELIABLE, 60);
        pair.sim.runFor(ofSeconds(1));
        pair.client.host.changeRoute("192.168.7.7").failSends(ofMillis(offlineMs));
        pair.sim.runFor(ofMillis(offlineMs));
        long onlineNs = pair.sim.nowNs();
        pair.sim.runFor(ofSeconds(2));

        assertThat(resumedAfter(pair.client, onlineNs)).isLessThan(ofMillis(600));
    }

    @ParameterizedTest
    @EnumSource
    void shouldJoinThoughTheClientMovesBetweenItsHelloAndItsJoin(Move move) {
        Simulation sim = Simulation.withSeed(1);
        SimHost cloud = sim.host("10.0.0.1");
        SimHost home = sim.host("10.0.0.2").bothWays(link -> link.delay(ofMillis(50)));
        try (Endpoint server = cloud.builder(Pair.PROTOCOL).plaintext().listen(7777);
                Endpoint client = home.builder(Pair.PROTOCOL).open()) {
            cloud.afterEachStep(() -> server.poll((connection, message) -> {}, 100));
            Connection player = client.connect(Ticket.plaintext(cloud.address(7777)));
            sim.runFor(ofMillis(90));
            home.uplink().outage(ofMillis(100));
            sim.runFor(ofMillis(60));
            move.action.accept(home, "192.168.7.7");

            // The socket must be disconnected by the third join, which follows 300 ms of silence. The handshake then
            // starts again from the new address, and ends about a second after the move.
            sim.runFor(ofMillis(1100));

            assertThat(player.isOpen()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {Frames.PING, Frames.RESPONSE})
    void shouldResumeThoughTheFirstFrameOfAKindIsLost(int type) {
        Pair pair = Pair.connect();
        play(pair.server, Pair.UNRELIABLE, 60);
        pair.sim.runFor(ofSeconds(1));
        int[] seen = {0};
        pair.up.dropIf(datagram -> Pair.has(datagram, type) && seen[0]++ == 0);
        pair.client.host.changeRoute("192.168.7.7");
        long movedNs = pair.sim.nowNs();
        pair.sim.runFor(ofSeconds(1));

        assertThat(seen[0]).isGreaterThan(1);
        assertThat(resumedAfter(pair.client, movedNs)).isLessThan(ofMillis(600));
    }

    @ParameterizedTest
    @EnumSource
    void shouldConnectThroughAMoveAtAnyMomentOfTheHandshake(Move move) {
        Pair pair = Pair.connect();
        for (int afterMs = 10; afterMs < 130; afterMs += 20) {
            Connection connection = pair.client.endpoint.connect(Ticket.plaintext(pair.server.endpoint.localAddress()));
            pair.sim.runFor(ofMillis(afterMs));
            move.action.accept(pair.client.host, "192.168.7." + afterMs);
            pair.sim.runFor(ofSeconds(2));

            assertThat(connection.isOpen()).as("moved after %d ms", afterMs).isTrue();
        }
    }

    @Test
    void shouldDeliverAKickFromANewRoute() {
        Pair pair = Pair.connect();
        pair.client.host.changeRoute("192.168.7.7");
        pair.client.connection.kick(7, "bye");
        pair.sim.runFor(ofMillis(600));

        assertThat(pair.server.closes).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5, 60})
    void shouldPingOnceForAStreamThatEndsAndThenOnlyToKeepAlive(int hertz) {
        Pair pair = Pair.connect();
        Task bursts = pair.server.host.every(ofSeconds(1).dividedBy(hertz), () -> {
            pair.server.send(Pair.UNRELIABLE, 0, 1000);
            pair.server.send(Pair.UNRELIABLE, 0, 1000);
        });
        pair.sim.runFor(ofSeconds(3));
        int[] pings = {0};
        pair.up.tap(datagram -> pings[0] += Pair.has(datagram, Frames.PING) ? 1 : 0);
        pair.sim.runFor(ofSeconds(10));
        assertThat(pings[0]).isZero();

        bursts.cancel();
        pair.sim.runFor(ofMillis(1500));
        assertThat(pings[0]).isOne();
        pair.sim.runFor(ofSeconds(18));
        assertThat(pings[0]).isBetween(10, 11);
    }

    @Test
    void shouldAnswerFromTheAddressThatTheClientNowReaches() {
        Pair pair = Pair.connect();
        InetSocketAddress old = pair.client.connection.remoteAddress();
        InetSocketAddress fresh = new InetSocketAddress("10.0.0.2", old.getPort());
        RawSocket translator = pair.sim.host("10.0.0.254").rawSocket(0);
        pair.server.host.addresses("10.0.0.1", "10.0.0.2").downlink().dropIf(datagram -> {
            boolean forOld = datagram.to().equals(old);
            if (forOld) {
                translator.sendFrom(datagram.from(), fresh, datagram.toBytes());
            }
            return forOld;
        });
        List<InetSocketAddress> sources = new ArrayList<>();
        pair.client.send(Pair.ORDERED, 0, 20);
        pair.runUntilServerHas(1, ofSeconds(1));
        pair.server.host.uplink().tap(datagram -> sources.add(datagram.from()));
        pair.server.send(Pair.ORDERED, 0, 20);
        pair.sim.runFor(Pair.RTT);

        assertThat(sources).containsOnly(fresh);
    }

    private static void play(Side side, Channel channel, int hertz) {
        if (hertz > 0) {
            side.tick(channel, ofSeconds(1).dividedBy(hertz), 100);
        }
    }

    /** Returns how long it was from an instant until a message that was sent after it arrived. */
    private static Duration resumedAfter(Side receiver, long sinceNs) {
        return receiver.received.stream()
                .filter(message -> message.sentNs() > sinceNs)
                .map(message -> ofNanos(message.polledNs() - sinceNs))
                .findFirst()
                .orElse(Duration.ofDays(1));
    }
}
