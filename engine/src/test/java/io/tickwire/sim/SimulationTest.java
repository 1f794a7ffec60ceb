package io.tickwire.sim;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static io.tickwire.internal.support.Time.SECOND_NS;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.tickwire.Sockets;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final byte[] PING = new byte[972];

    private final Simulation sim = Simulation.withSeed(3);
    private final SimHost server = sim.host("10.0.0.1");
    private final SimHost player = sim.host("10.0.0.2");
    private final RawSocket raw = player.rawSocket(0);

    @Test
    void shouldRunTasksInOrderOfTimeAndNotThoseCancelled() {
        List<Long> expected = new ArrayList<>();
        List<Long> ran = new ArrayList<>();
        List<Task> doomed = new ArrayList<>();
        for (int i = 0; i < 2_000; i++) {
            long dueNs = sim.random().nextLong(500);
            long id = dueNs * 10_000 + i;
            Task task = sim.at(ofNanos(dueNs), () -> ran.add(id));
            if (sim.random().nextBoolean()) {
                doomed.add(task);
            } else {
                expected.add(id);
            }
        }
        doomed.forEach(Task::cancel);
        sim.runFor(ofNanos(500));
        assertThat(ran).isEqualTo(expected.stream().sorted().toList());
    }

    @Test
    void shouldStopAtTheConditionOrSayWhichSeedTimedOut() {
        List<Long> ticks = new ArrayList<>();
        Task tick = sim.every(ofMillis(10), () -> ticks.add(sim.nowNs()));
        sim.runUntil(() -> ticks.size() == 3, ofSeconds(1));
        assertThat(sim.nowNs()).isEqualTo(30 * MILLISECOND_NS);
        tick.cancel();
        assertThatThrownBy(() -> sim.runUntil(() -> ticks.size() > 3, ofSeconds(2)))
                .hasMessage("the condition did not hold within 2s of virtual time (seed 3 at 2.03s)");
        sim.after(ofMillis(1), () -> sim.runFor(ofMillis(1)));
        assertThatThrownBy(() -> sim.runFor(ofSeconds(1))).hasMessageContaining("already running");
    }

    @Test
    void shouldReplayExactlyFromTheSeed() throws IOException {
        assertThat(trace(5)).hasSizeGreaterThan(100).isEqualTo(trace(5)).isNotEqualTo(trace(6));
    }

    private static List<String> trace(long seed) throws IOException {
        Simulation world = Simulation.withSeed(seed);
        SimHost host = world.host("fd00::1").cyclePeriod(ofMillis(1), ofMillis(30));
        EchoDuty echo = new EchoDuty(host, 7);
        RawSocket socket = world.host("fd00::2")
                .bothWays(link ->
                        link.jitter(ofMillis(9)).loss(0.1).duplicate(0.1).corrupt(0.1))
                .rawSocket(0);
        world.every(
                ofMillis(5),
                () -> socket.send(
                        host.address(7), new byte[] {(byte) echo.host.random().nextInt()}));
        world.runFor(ofSeconds(1));
        return socket.received().stream()
                .map(datagram -> datagram + Arrays.toString(datagram.toBytes()))
                .toList();
    }

    @Test
    void shouldStepOnlyAgentsThatHaveWork() throws IOException {
        List<EchoDuty> idle = new ArrayList<>();
        for (int i = 0; i < 1_000; i++) {
            idle.add(new EchoDuty(sim.host("10.1." + i / 250 + "." + i % 250), 7));
        }
        EchoDuty timed = new EchoDuty(server, 7);
        timed.nextWorkInNs = SECOND_NS;
        sim.runFor(ofMinutes(150));
        assertThat(idle).allMatch(duty -> duty.cycles == 1);
        assertThat(timed.cycles).isEqualTo(150 * 60 + 1);
    }

    @Test
    void shouldMoveTheClockEvenIfAnAgentNeverRests() throws IOException {
        EchoDuty busy = new EchoDuty(server, 7);
        busy.nextWorkInNs = 0;
        sim.runFor(ofMillis(1));
        assertThat(busy.cycles).isEqualTo(1_001);
    }

    @Test
    void shouldMakeNoGarbageOnceWarm() throws IOException {
        EchoDuty left = new EchoDuty(server, 7);
        EchoDuty right = new EchoDuty(player, 0);
        player.bothWays(
                link -> link.delay(ofMillis(5)).jitter(ofMillis(2)).loss(0.2).duplicate(0.1));
        Route route = Route.to(server.address(7), right.socket);
        UnsafeBuffer ping = new UnsafeBuffer(PING);
        player.every(ofMillis(1), () -> route.send(ping, 0, PING.length));
        var span = ofSeconds(5);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 4 || (least > 0 && round < 20); round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            sim.runFor(span);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertThat(left.received).isGreaterThan(50_000);
        assertThat(least).isZero();
    }

    @Test
    void shouldFreezeAgentsTasksAndBackgroundWorkAndKeepWhatFits() throws IOException {
        EchoDuty echo = new EchoDuty(server, 7, Settings.DEFAULTS.with(Sockets.RECEIVE_BUFFER_BYTES, 9_500));
        List<Long> ran = new ArrayList<>();
        server.every(ofSeconds(2), () -> ran.add(sim.nowNs()));
        echo.host.background().execute(() -> ran.add(sim.nowNs()));
        server.pause(ofSeconds(3));
        for (int i = 0; i < 15; i++) {
            raw.send(server.address(7), PING);
        }
        sim.runFor(ofSeconds(4));
        assertThat(ran).containsExactly(3 * SECOND_NS, 4 * SECOND_NS);
        assertThat(raw.received()).hasSize(10).allMatch(datagram -> datagram.timeNs() == 3 * SECOND_NS);
        assertThat(echo.counters.snapshot(Count::isOnEndpoints)).containsEntry("socket_overflows", 5L);
    }

    @Test
    void shouldLeaveDatagramsWaitingBetweenCycles() throws IOException {
        EchoDuty echo = new EchoDuty(server.cyclePeriod(ofMillis(16)), 7);
        sim.at(ofMillis(3), () -> raw.send(server.address(7), PING));
        sim.at(ofMillis(4), () -> raw.send(server.address(7), PING));
        sim.runFor(ofMillis(20));
        assertThat(echo.afterEmptySocket).isEqualTo(1);
        assertThat(echo.lastArrivalNs).isEqualTo(16 * MILLISECOND_NS);
        server.kernelTimestamps(true);
        raw.send(server.address(7), PING);
        sim.runFor(ofMillis(20));
        assertThat(echo.lastArrivalNs).isEqualTo(20 * MILLISECOND_NS);
    }

    @Test
    void shouldKeepEachHostsClocksApart() throws IOException {
        EchoDuty echo = new EchoDuty(server.setNanoTime(Long.MAX_VALUE).shiftWallClock(ofHours(-1)), 7);
        sim.runFor(ofNanos(1));
        assertThat(echo.host.nanoTime()).isEqualTo(Long.MIN_VALUE);
        assertThat(echo.host.epochMillis()).isEqualTo(player.wallClock().toEpochMilli() - 3_600_000);
        assertThatThrownBy(() -> server.setNanoTime(0)).hasMessageContaining("running endpoint");
    }

    @Test
    void shouldMoveAClientBehindItsBack() throws IOException {
        EchoDuty echo = new EchoDuty(player, 0);
        RawSocket peer = server.rawSocket(7);
        InetSocketAddress old = echo.socket.localAddress();
        player.rebindPorts().changeAddress("10.0.9.9");
        Route.to(peer.address(), echo.socket).send(new UnsafeBuffer(PING), 0, 1);
        peer.send(old, PING);
        peer.send(player.address(old.getPort()), PING);
        sim.runFor(ofMillis(1));
        assertThat(echo.received).isZero();
        peer.send(peer.received().get(0).from(), PING);
        sim.runFor(ofMillis(1));
        assertThat(echo.received).isEqualTo(1);
    }

    @Test
    void shouldCrashInSilenceAndRestartOnTheSamePort() throws IOException {
        EchoDuty first = new EchoDuty(server, 7);
        assertThatThrownBy(() -> new EchoDuty(server, 7)).hasMessageEndingWith(":7: Address already in use");
        server.crash();
        EchoDuty second = new EchoDuty(server, 7);
        first.runner.close();
        first.runner.close();
        raw.send(server.address(7), PING);
        sim.runFor(ofMillis(1));
        assertThat(List.of(first.cycles, first.closes, second.received)).containsExactly(0, 1, 1);
    }

    @Test
    void shouldFailSendsForATimeOrToOneHost() throws IOException {
        EchoDuty echo = new EchoDuty(server.failSends(ofMillis(25)), 7);
        sim.every(ofMillis(10), () -> raw.send(server.address(7), PING));
        sim.at(ofMillis(35), () -> server.failSendsTo(player));
        sim.at(ofMillis(45), server::restoreSends);
        sim.runFor(ofMillis(55));
        assertThat(raw.received()).extracting(d -> d.timeNs() / MILLISECOND_NS).containsExactly(30L, 50L);
        assertThat(echo.counters.snapshot(Count::isOnEndpoints)).containsEntry("socket_send_errors", 3L);
        assertThat(sim.warnings()).first().asString().startsWith("10.0.0.1: a datagram could not be sent");
    }

    @Test
    void shouldBroadcastAndMulticast() throws IOException {
        EchoDuty near = new EchoDuty(server, 7);
        EchoDuty far = new EchoDuty(sim.host("10.0.1.1"), 7);
        far.socket.joinGroup(InetAddress.getByName("239.1.1.1"));
        List<List<Integer>> heard = new ArrayList<>();
        for (String group : List.of("255.255.255.255", "10.0.0.255", "239.1.1.1")) {
            raw.send(new InetSocketAddress(group, 7), PING);
            sim.runFor(ofMillis(1));
            heard.add(List.of(near.received, far.received));
        }
        assertThat(heard).containsExactly(List.of(1, 1), List.of(2, 1), List.of(2, 2));
    }

    @Test
    void shouldResolveOnlyItsOwnNames() throws IOException {
        EchoDuty echo = new EchoDuty(server.named("Game.example"), 7);
        assertThat(echo.host.resolve("game.example"))
                .containsExactly(server.address(0).getAddress());
        assertThatThrownBy(() -> echo.host.resolve("localhost")).hasMessage("unknown host localhost");
        assertThatThrownBy(() -> sim.host("10.0.0.256")).hasMessageContaining("is not an IPv4 or IPv6 address");
    }
}
