package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Rig.filled;
import static io.tickwire.internal.socket.Rig.send;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Sockets.Path;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.socket.Rig.Arrival;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Missing routes, changing routes and don't-fragment, in network namespaces. */
class RoutesTest {
    private static final String SET_UP = """
            ip link set lo up mtu 1300
            ip address add 10.9.0.1 dev lo
            ip address add fd09::1 dev lo nodad
            ip link add name wifi type veth peer name vpn
            for link in wifi vpn; do ip link set $link up; done
            ip address add 10.1.0.2/24 dev wifi
            ip address add fd01::2/64 dev wifi nodad
            ip address add 10.2.0.2/24 dev vpn
            ip address add fd02::2/64 dev vpn nodad
            """;

    @Test
    void shouldKnowItsRoutesAndTheirLimits() throws InterruptedException {
        Namespace.run(SET_UP, Inside.class);
    }

    @Test
    void shouldDropAScopeThatRepliesWillNotCarry() {
        assertThat(address("::1%1")).isEqualTo(address("::1"));
        assertThat(address("fd00::1%1")).isEqualTo(address("fd00::1"));
        assertThat(address("fe80::1%1")).isNotEqualTo(address("fe80::1%2"));
        assertThat(address("ff02::1%3").scopeId()).isEqualTo(3);
    }

    private static Address address(String ip) {
        return Address.of(new InetSocketAddress(ip, 7));
    }

    static final class Inside {
        private Inside() {}

        public static void main(String[] args) throws Exception {
            for (Path path : Paths.available()) {
                saysThatThereIsNoRoute(path);
                recognisesRepliesFromAScopedAddress(path);
                for (String ip : List.of("127.0.0.1", "::1")) {
                    fragmentsOnlyWhatMayBe(path, ip);
                }
                followsANewRoute(path, "10.9.0.1", "10.1.0.2", "10.2.0.2");
                followsANewRoute(path, "fd09::1", "fd01::2", "fd02::2");
            }
            Namespace.passed();
        }

        private static void saysThatThereIsNoRoute(Path path) throws IOException {
            try (Rig rig = new Rig(path)) {
                Socket socket = rig.bind("0.0.0.0", false);
                for (String ip : List.of("10.8.0.1", "fd08::1")) {
                    assertThat(socket.connect(new InetSocketAddress(ip, 7)))
                            .hasValueSatisfying(reason -> assertThat(reason).contains("unreachable"));
                }
                assertThat(rig.bind().connect(new InetSocketAddress("::1", 7)))
                        .as("a family that the socket lacks")
                        .isPresent();
                Socket peer = rig.bind();
                assertThat(socket.connect(peer.localAddress())).isEmpty();
                send(Rig.route(socket, peer), new byte[1]);
                rig.take(1);
            }
        }

        private static void recognisesRepliesFromAScopedAddress(Path path) throws IOException {
            try (Rig rig = new Rig(path)) {
                int port = rig.bind("::1", true).localAddress().getPort();
                Route route = connected(rig, new InetSocketAddress("::1%lo", port));
                send(route, new byte[1]);
                send(rig.take(1).get(0).route(), new byte[1]);
                assertThat(rig.take(1).get(0).route().remote).isEqualTo(route.remote);
            }
        }

        private static void fragmentsOnlyWhatMayBe(Path path, String ip) throws IOException {
            try (Rig rig = new Rig(path)) {
                Route lenient = connected(rig, rig.bind(ip, true).localAddress());
                Route strict = lenient.copy();
                strict.dontFragment = true;
                boolean forbids = strict.socket().canForbidFragments(strict.remote);
                int jdk = Runtime.version().feature();
                if (jdk < 19 || jdk >= 25) {
                    assertThat(forbids).isEqualTo(jdk >= 25);
                }
                if (!forbids) {
                    return;
                }
                int fitting = 1_300 - strict.remote.headerBytes();
                List<Integer> lengths = List.of(fitting, fitting + 1, fitting + 1, fitting, 9_000, 10);
                for (int round = 0; round < 2; round++) {
                    lengths.forEach(length ->
                            assertThat(send(strict, filled(length, 1))).isTrue());
                    send(lenient, filled(1_472, 2));
                    assertThat(rig.take(4).stream().map(arrival -> arrival.bytes().length))
                            .containsExactly(fitting, fitting, 10, 1_472);
                }
                assertThat(rig.counter("socket_send_too_large")).isEqualTo(6);
                assertThat(rig.counter("socket_send_errors")).isZero();
                assertThat(rig.warnings).noneMatch(warning -> warning.contains("could not be"));

                int port = strict.socket().localAddress().getPort();
                send(Route.to(new InetSocketAddress(ip, port), rig.bind(ip, false)), new byte[1]);
                assertThat(rig.take(0))
                        .as("still connected, and so deaf to strangers")
                        .isEmpty();
            }
        }

        /**
         * The server is local, so that one JVM holds both ends. Its route still picks the client's source address, as a
         * default route does, and the old address stays on its interface.
         */
        private static void followsANewRoute(Path path, String server, String oldSource, String newSource)
                throws Exception {
            String moveTo = "ip route replace local " + server + " dev lo table local src %s\n";
            Namespace.change("ip route del local " + server + " table local\n" + moveTo.formatted(oldSource));
            try (Rig rig = new Rig(path)) {
                Route route = connected(rig, rig.bind(server, true).localAddress());
                int port = route.socket().localAddress().getPort();
                Namespace.change(moveTo.formatted(newSource));
                send(route, new byte[1]);
                assertThat(senderOf(rig.take(1))).isEqualTo(new InetSocketAddress(oldSource, port));

                route.socket().disconnect();
                for (String source : List.of(newSource, oldSource)) {
                    Namespace.change(moveTo.formatted(source));
                    send(route, new byte[1]);
                    List<Arrival> arrivals = rig.take(1);
                    assertThat(senderOf(arrivals)).isEqualTo(new InetSocketAddress(source, port));
                    send(arrivals.get(0).route(), new byte[1]);
                    assertThat(rig.take(1).get(0).route().socket()).isSameAs(route.socket());
                }
            }
        }

        private static InetSocketAddress senderOf(List<Arrival> arrivals) {
            return arrivals.get(0).route().remote.toSocketAddress();
        }

        private static Route connected(Rig rig, InetSocketAddress peer) throws IOException {
            Socket socket = rig.bind("0.0.0.0", false);
            assertThat(socket.connect(peer)).isEmpty();
            return Route.to(peer, socket);
        }
    }
}
