package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Rig.filled;
import static io.tickwire.internal.socket.Rig.route;
import static io.tickwire.internal.socket.Rig.send;
import static io.tickwire.internal.support.Time.MICROSECOND_NS;
import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Sockets;
import io.tickwire.Sockets.Path;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.socket.Paths.OnEachPath;
import io.tickwire.internal.socket.Rig.Arrival;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NetworkTest {
    @OnEachPath
    void shouldEchoOverIpv4(Path path) throws IOException {
        echo(path, "127.0.0.1");
    }

    @OnEachPath
    void shouldEchoOverIpv6(Path path) throws IOException {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null, "no IPv6 loopback");
        echo(path, "::1");
    }

    private static void echo(Path path, String ip) throws IOException {
        try (Rig client = new Rig(path);
                Rig server = new Rig(path)) {
            assertThat(server.network.path()).isEqualTo(path);
            Socket listening = server.bind(ip, true);
            Socket dialling = client.bind(ip, false);
            for (int length : new int[] {0, 1, 1_472, 9_000}) {
                long beforeNs = System.nanoTime();
                assertThat(send(route(dialling, listening), filled(length, 7))).isTrue();
                client.network.flush();
                Arrival request = server.take(1).get(0);
                assertThat(request.route().remote.toSocketAddress()).isEqualTo(dialling.localAddress());
                assertThat(request.route().socket()).isSameAs(listening);
                assertThat(request.arrivalNs()).isBetween(beforeNs - MILLISECOND_NS, System.nanoTime());
                send(request.route(), request.bytes());
                server.network.flush();
                assertThat(client.take(1).get(0).bytes()).isEqualTo(filled(length, 7));
            }
        }
    }

    @OnEachPath
    void shouldKeepTheBoundsAndOrderOfAnyMixOfSizesAndPeers(Path path) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        try (Rig rig = new Rig(path)) {
            Socket from = rig.bind();
            List<Socket> peers = List.of(rig.bind(), rig.bind());
            for (int round = 0; round < 100; round++) {
                List<List<byte[]>> sent = List.of(new ArrayList<>(), new ArrayList<>());
                int peer = 0;
                int length = 1_200;
                for (int i = 0; i < 80; i++) {
                    peer = random.nextInt(round + 1) == 0 ? 1 - peer : peer;
                    length = random.nextInt(round + 1) == 0 ? Math.max(0, random.nextInt(-200, 1_473)) : length;
                    sent.get(peer).add(filled(length, i));
                    send(route(from, peers.get(peer)), filled(length, i));
                }
                List<Arrival> arrivals = rig.take(80);
                for (Socket to : peers) {
                    assertThat(arrivals.stream()
                                    .filter(arrival -> arrival.route().socket() == to)
                                    .map(Arrival::bytes))
                            .containsExactlyElementsOf(sent.get(peers.indexOf(to)));
                }
            }
        }
    }

    @OnEachPath
    void shouldTellWhichDatagramsWereAlreadyWaiting(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            Route route = route(rig.bind(), rig.bind());
            for (int round = 0; round < 2; round++) {
                send(route, new byte[10]);
                send(route, new byte[20]);
                assertThat(rig.take(2)).extracting(Arrival::afterEmptySocket).containsExactly(true, false);
            }
        }
    }

    @OnEachPath
    void shouldNotLetAFloodedSocketHideTheOthers(Path path) throws IOException {
        try (Rig sender = new Rig(path);
                Rig rig = new Rig(path)) {
            Socket from = sender.bind();
            AtomicInteger flood = new AtomicInteger();
            Socket flooded = rig.network.bind(new InetSocketAddress("127.0.0.1", 0), false, d -> flood.addAndGet(1));
            AtomicInteger floodBeforeQuiet = new AtomicInteger(-1);
            Socket quiet = rig.network.bind(
                    new InetSocketAddress("127.0.0.1", 0), false, d -> floodBeforeQuiet.set(flood.get()));
            for (int i = 1; i <= 150; i++) {
                send(route(from, flooded), new byte[i]);
            }
            sender.network.flush();
            assertThat(rig.network.receive(1)).isEqualTo(1);
            send(route(from, quiet), new byte[1]);
            sender.network.flush();
            while (floodBeforeQuiet.get() < 0) {
                assertThat(rig.network.receive(8)).isLessThanOrEqualTo(8);
            }
            assertThat(floodBeforeQuiet.get()).isLessThan(50);
        }
    }

    @OnEachPath
    void shouldLeaveNothingUnreadInACrowdOfSockets(Path path) throws IOException {
        SplittableRandom random = new SplittableRandom(1);
        try (Rig rig = new Rig(path)) {
            List<Socket> crowd = new ArrayList<>();
            while (crowd.size() < 30) {
                crowd.add(rig.bind());
            }
            for (int round = 0; round < 50; round++) {
                int sent = random.nextInt(1, 100);
                for (int i = 1; i <= sent; i++) {
                    send(route(crowd.get(0), crowd.get(random.nextInt(crowd.size()))), new byte[i]);
                }
                rig.network.flush();
                assertThat(rig.network.receive(128)).isEqualTo(sent);
                List<Arrival> arrivals = rig.take(sent);
                assertThat(arrivals.stream().filter(Arrival::afterEmptySocket))
                        .as("each socket's first, and no other")
                        .hasSameSizeAs(arrivals.stream()
                                .map(arrival -> arrival.route().socket())
                                .distinct()
                                .toList());
            }
        }
    }

    @OnEachPath
    void shouldHearOnlyItsPeerUntilUntiedAndThenKeepItsPort(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            Socket client = rig.network.bind(new InetSocketAddress(0), false, rig::keep);
            Socket peer = rig.bind();
            Socket stranger = rig.bind();
            client.connect(peer.localAddress());
            send(route(client, peer), new byte[1]);
            Route back = rig.take(1).get(0).route();
            Route fromStranger = Route.to(back.remote.toSocketAddress(), stranger);
            send(fromStranger, filled(1, 1));
            send(back, filled(1, 2));
            assertThat(rig.take(1).get(0).bytes()).isEqualTo(filled(1, 2));

            client.disconnect();
            send(fromStranger, filled(1, 3));
            assertThat(rig.take(1).get(0).bytes()).isEqualTo(filled(1, 3));
            send(route(client, peer), new byte[1]);
            assertThat(rig.take(1).get(0).route().remote).isEqualTo(back.remote);
        }
    }

    @OnEachPath
    void shouldReportAPeersClosedPortButNotAsAnError(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            Socket peer = rig.bind();
            Route route = route(rig.bind(), peer);
            route.socket().connect(peer.localAddress());
            assertThat(route.socket().takeRefusal()).isFalse();
            peer.close();
            rig.network.flush();
            for (int burst = 1; burst < 5; burst++) {
                for (int i = 1; i <= burst; i++) {
                    assertThat(send(route, new byte[i])).isTrue();
                    rig.network.flush();
                }
                rig.take(0);
                assertThat(route.socket().takeRefusal()).isTrue();
                assertThat(route.socket().takeRefusal()).isFalse();
            }
            assertThat(rig.counter("socket_port_unreachable")).isEqualTo(1 + 2 + 3 + 4);
            assertThat(rig.counter("socket_send_errors") + rig.counter("socket_receive_errors"))
                    .isZero();
        }
    }

    @OnEachPath
    void shouldReadWhatArrivedSinceItWoke(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            Socket first = rig.bind();
            Socket second = rig.bind();
            send(route(first, first), new byte[1]);
            rig.network.await(Long.MAX_VALUE, 0);
            send(route(first, second), new byte[1]);
            rig.network.flush();
            assertThat(rig.network.receive(64)).isEqualTo(2);
        }
    }

    @OnEachPath
    void shouldServeManySocketsAndFreeEachPortOnClose(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            List<Socket> sockets = new ArrayList<>();
            for (int i = 0; i < 500; i++) {
                sockets.add(rig.bind());
            }
            sockets.forEach(to -> send(route(sockets.get(0), to), new byte[1]));
            assertThat(rig.take(500).stream().map(arrival -> arrival.route().socket()))
                    .containsExactlyInAnyOrderElementsOf(sockets);
            Socket closed = sockets.get(7);
            closed.close();
            closed.close();
            assertThat(send(route(closed, sockets.get(0)), new byte[1])).isFalse();
            assertThat(rig.network.bind(closed.localAddress(), false, rig::keep).localAddress())
                    .isEqualTo(closed.localAddress());
        }
    }

    @OnEachPath
    void shouldLetAReceiverReplyAndCloseItsSocket(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            Socket once = rig.network.bind(new InetSocketAddress("127.0.0.1", 0), false, datagram -> {
                datagram.route.send(datagram.buffer, 0, datagram.length());
                datagram.route.socket().close();
            });
            Route route = route(rig.bind(), once);
            for (int i = 0; i < 5; i++) {
                send(route, filled(10, i));
            }
            assertThat(rig.take(1).get(0).bytes()).isEqualTo(filled(10, 0));
        }
    }

    @OnEachPath
    void shouldNeverMissAWakeUp(Path path) throws Exception {
        int rounds = 2_000;
        AtomicInteger asked = new AtomicInteger();
        AtomicInteger answered = new AtomicInteger();
        try (Rig rig = new Rig(path)) {
            rig.bind();
            Thread waker = new Thread(() -> {
                for (int i = 1; i <= rounds; i++) {
                    asked.set(i);
                    rig.network.wake();
                    while (answered.get() < i) {
                        Thread.yield();
                    }
                }
            });
            waker.setDaemon(true);
            waker.start();
            while (answered.get() < rounds) {
                rig.network.await(Long.MAX_VALUE, 0);
                answered.set(asked.get());
            }
            waker.join();
            rig.close();
            rig.network.wake();
        }
    }

    @OnEachPath
    void shouldSleepThroughShortWaitsAndWakeForADatagram(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            Socket socket = rig.bind();
            for (long waitNs : new long[] {100 * MICROSECOND_NS, 400 * MICROSECOND_NS}) {
                int turns = 0;
                for (long endNs = System.nanoTime() + 50 * waitNs; System.nanoTime() - endNs < 0; turns++) {
                    rig.network.await(waitNs, 0);
                }
                assertThat(turns).isLessThan(60);
            }
            send(route(socket, socket), new byte[1]);
            rig.network.await(Long.MAX_VALUE, 0);
            assertThat(rig.network.receive(1)).isEqualTo(1);
        }
    }

    @OnEachPath
    void shouldNameTheAddressAndTheCauseWhenItCannotBind(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            InetSocketAddress taken = rig.bind().localAddress();
            assertThatThrownBy(() -> rig.network.bind(taken, true, rig::keep))
                    .hasMessageStartingWith("cannot bind 127.0.0.1:" + taken.getPort() + ": Address already in use");
            assertThatThrownBy(
                            () -> rig.network.bind(InetSocketAddress.createUnresolved("nowhere", 1), true, rig::keep))
                    .hasMessage("cannot bind nowhere:1: unknown host");
        }
    }

    @OnEachPath
    void shouldWarnOnceOfACappedBuffer(Path path) throws IOException {
        try (Rig rig =
                new Rig(Settings.DEFAULTS.with(Sockets.PATH, path).with(Sockets.RECEIVE_BUFFER_BYTES, 1 << 30))) {
            rig.bind();
            rig.bind();
            assertThat(rig.warnings).singleElement().asString().contains("receiveBufferBytes=1073741824 was capped at");
        }
        Settings small = Settings.DEFAULTS
                .with(Sockets.PATH, path)
                .with(Sockets.RECEIVE_BUFFER_BYTES, 1 << 16)
                .with(Sockets.SEND_BUFFER_BYTES, 1 << 16);
        try (Rig rig = new Rig(small)) {
            rig.bind("127.0.0.1", true);
            assertThat(rig.warnings).isEmpty();
        }
    }

    @OnEachPath
    void shouldCountSendsThatFailAndCarryOn(Path path) throws IOException {
        try (Rig rig = new Rig(path)) {
            Socket socket = rig.bind();
            Route wrongFamily =
                    Route.to(new InetSocketAddress("::1", socket.localAddress().getPort()), socket);
            send(wrongFamily, new byte[1]);
            send(route(socket, socket), new byte[1]);
            rig.take(1);
            for (int i = 0; i < 998; i++) {
                assertThat(send(wrongFamily, new byte[1])).isFalse();
            }
            assertThat(send(route(socket, socket), new byte[70_000])).isFalse();
            assertThat(rig.counter("socket_send_errors")).isEqualTo(1_000);
            assertThat(rig.warnings).hasSizeBetween(1, 10);
        }
    }

    @OnEachPath
    void shouldCountWhatAFullReceiveBufferDropped(Path path) throws IOException {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "only Linux tells");
        Settings small = Settings.DEFAULTS.with(Sockets.PATH, path).with(Sockets.RECEIVE_BUFFER_BYTES, 1 << 16);
        for (boolean wildcard : List.of(false, true)) {
            try (Rig sender = new Rig(Path.PORTABLE);
                    Rig rig = new Rig(small)) {
                AtomicInteger read = new AtomicInteger();
                Socket socket = rig.network.bind(
                        wildcard ? new InetSocketAddress(0) : Echoes.LOOPBACK, false, d -> read.incrementAndGet());
                Route route = Route.to(
                        new InetSocketAddress("127.0.0.1", socket.localAddress().getPort()), sender.bind());
                for (int i = 0; i < 1_000; i++) {
                    send(route, new byte[100]);
                }
                rig.network.receive(1_000);
                send(route, new byte[1]); // On the Linux path, the next datagram brings the count.
                Echoes.repeatUntil(
                        () -> read.get() + rig.counter("socket_overflows") == 1_001, () -> rig.network.receive(64));
                assertThat(rig.counter("socket_overflows")).isPositive();
            }
        }
    }

    @Test
    void shouldSayWhatAForcedPathLacks() {
        assumeFalse(Paths.hasLinux());
        assertThatThrownBy(() -> new Rig(Path.LINUX)).hasMessageContaining("socketPath=LINUX needs ");
    }

    @Test
    void shouldChooseTheBestPathByItself() throws IOException {
        try (Rig rig = new Rig(Path.AUTO)) {
            assertThat(rig.network.path()).isEqualTo(Paths.hasLinux() ? Path.LINUX : Path.PORTABLE);
        }
    }
}
