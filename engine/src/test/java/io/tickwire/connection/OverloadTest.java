package io.tickwire.connection;

import static io.tickwire.connection.Pair.PLAIN;
import static io.tickwire.connection.Pair.PROTOCOL;
import static io.tickwire.connection.Pair.upTo;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.internal.nativewire.handshake.Terms;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.sim.Task;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A host that falls behind must not be given more to do for it. */
class OverloadTest {
    private static final int READ_BUDGET = 128;

    @Test
    void aPeersBacklogDrawsNoProbesAndIsForgottenOnceItIsGone() {
        Simulation sim = Simulation.withSeed(1);
        SimHost serverHost = sim.host("10.0.0.1").kernelTimestamps(true);
        SimHost clientHost = sim.host("10.0.1.1").kernelTimestamps(true);
        Endpoint server = listenInGameLoop(serverHost);
        // With messages waiting and this limit, each frame reads one budget of datagrams.
        serverHost.every(ofMillis(20), () -> server.poll((connection, message) -> {}, 1));
        // On the base wire, credit does not stop a sender this far ahead of its reader.
        Endpoint client =
                clientHost.builder(PROTOCOL).set(Terms.CAPABILITIES, 0).open();
        Connection player = client.connect(Ticket.plaintext(server.localAddress()));
        sim.runUntil(player::isOpen, ofSeconds(1));
        upTo(1000).forEach(i -> player.send(PLAIN, new byte[1]));
        sim.runFor(ofMillis(100));

        RawSocket noise = sim.host("10.0.9.9").rawSocket(1);
        Runnable fillOneFrame = () -> upTo(READ_BUDGET).forEach(i -> noise.send(server.localAddress(), new byte[1]));
        upTo(8).forEach(frames -> fillOneFrame.run());
        Task backlog = clientHost.every(ofMillis(20), fillOneFrame);
        Task input = clientHost.every(ofMillis(250), () -> player.send(PLAIN, new byte[1]));
        sim.runFor(ofSeconds(2));
        long probes = client.counters().get("tail_probes");
        sim.runFor(ofSeconds(5));
        assertThat(client.counters().get("tail_probes") - probes)
                .as("for 20 messages")
                .isLessThan(4);
        assertThat(player.stats().rttNs()).isLessThan(ofMillis(1).toNanos());

        backlog.cancel();
        sim.runFor(ofSeconds(5));
        input.cancel();
        sim.runFor(ofMillis(100));
        long resent = player.stats().blocksResent();
        clientHost.uplink().dropNext(1);
        player.send(PLAIN, new byte[1]);
        // An ACK now takes up to three frames, and half of what exceeds the ACK period is added as a margin.
        sim.runUntil(() -> player.stats().blocksResent() > resent, ofMillis(80));
    }

    @Test
    void anAgentThatCannotKeepUpAnswersSeveralDatagramsWithOne() {
        assertThat(new Rush(ofMillis(1), false).datagramsPerEcho()).isLessThan(0.35);
    }

    @Test
    void aGameLoopThatRestsHasNothingHeldBack() {
        assertThat(new Rush(ofMillis(3), false).datagramsPerEcho()).isGreaterThan(0.8);
    }

    @Test
    void aFlushHoldsNothingBack() {
        assertThat(new Rush(ofMillis(1), true).datagramsPerEcho()).isGreaterThan(0.8);
    }

    private static Endpoint listenInGameLoop(SimHost host) {
        return host.builder(PROTOCOL).threading(Threading.CALLER).plaintext().listen(host.address(7777));
    }

    /** More players send in each frame of an echo server than it reads in one. */
    private static final class Rush {
        private static final int PLAYERS = 160;

        private final Simulation sim = Simulation.withSeed(1);
        private final Duration frame;
        private final Endpoint server;
        private final List<Connection> players;
        private long echoed;
        private long answered;

        Rush(Duration frame, boolean flushes) {
            this.frame = frame;
            SimHost serverHost = sim.host("10.0.0.1");
            SimHost clientHost = sim.host("10.0.1.1");
            server = listenInGameLoop(serverHost);
            serverHost.every(frame, () -> {
                echoed += server.poll((connection, message) -> connection.send(message), READ_BUDGET);
                if (flushes) {
                    server.flush();
                }
            });
            Endpoint client = clientHost.builder(PROTOCOL).open();
            clientHost.every(frame, () -> client.poll((connection, message) -> answered++, Integer.MAX_VALUE));
            Ticket ticket = Ticket.plaintext(server.localAddress());
            players =
                    Stream.generate(() -> client.connect(ticket)).limit(PLAYERS).toList();
            sim.runUntil(() -> players.stream().allMatch(Connection::isOpen), ofSeconds(5));
            sim.runFor(ofMillis(100));
        }

        double datagramsPerEcho() {
            play(10);
            long datagramsBefore = server.counters().get("datagrams_sent");
            long echoedBefore = echoed;
            play(30);
            double ratio =
                    (double) (server.counters().get("datagrams_sent") - datagramsBefore) / (echoed - echoedBefore);
            sim.runUntil(() -> answered == 40 * PLAYERS, ofSeconds(1));
            return ratio;
        }

        private void play(int frames) {
            for (int i = 0; i < frames; i++) {
                players.forEach(player -> player.send(PLAIN, new byte[20]));
                sim.runFor(frame);
            }
        }
    }
}
