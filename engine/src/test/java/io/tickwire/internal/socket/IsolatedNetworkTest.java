package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Rig.filled;
import static io.tickwire.internal.socket.Rig.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Endpoint;
import io.tickwire.Sockets.Path;
import io.tickwire.Ticket;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.socket.Rig.Arrival;
import io.tickwire.internal.socket.portable.ChannelCalls;
import io.tickwire.internal.socket.portable.PortableNetwork;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Wildcard binds, broadcast, multicast and a small MTU, in a network namespace that has no way out. */
class IsolatedNetworkTest {
    private static final String SET_UP = """
            ip link set lo up mtu 1300 multicast on
            ip address add 127.0.0.2/8 dev lo
            ip address add 10.9.0.1/24 broadcast + dev lo
            ip address add 10.9.0.2/24 broadcast + dev lo
            ip address add fd09::1/64 dev lo nodad
            ip address add fd09::2/64 dev lo nodad
            ip route add 224.0.0.0/4 dev lo
            """;

    @Test
    void shouldWorkOnAHostWithSeveralAddresses() throws InterruptedException {
        Namespace.run(SET_UP, Inside.class);
    }

    static final class Inside {
        private Inside() {}

        public static void main(String[] args) throws IOException, InterruptedException {
            assertThat(Interfaces.localAddresses())
                    .as("only the namespace's addresses")
                    .hasSize(7);
            for (Path path : Paths.available()) {
                try (Rig server = new Rig(path);
                        Rig client = new Rig(path)) {
                    Socket listening = server.bind("0.0.0.0", true);
                    int port = listening.localAddress().getPort();
                    answersFromTheAddressDialled(server, client, port);
                    listening.joinGroup(InetAddress.getByName("239.9.9.9"));
                    hearsBroadcastAndMulticastOnce(server, client, port);
                    keepsThePortToItself(client, port);
                    sendsBeyondTheMtu(server, client, port);
                    answersFromANewAddress(server, client, port);
                }
                connectsThroughANat(path);
            }
            worksWhereAWildcardShutsOutLaterBinds();
            Namespace.passed();
        }

        private static void answersFromANewAddress(Rig server, Rig client, int port)
                throws IOException, InterruptedException {
            Namespace.change("ip address add 10.9.0.3/24 dev lo");
            InetSocketAddress dialled = new InetSocketAddress("10.9.0.3", port);
            Route route = Route.to(dialled, client.bind("10.9.0.1", false));
            Echoes.repeatUntil(
                    () -> echo(server, client, route).equals(dialled), () -> server.network.await(100_000_000, 0));
            keepsThePortToItself(client, port);
            Namespace.change("ip address del 10.9.0.3/24 dev lo");
        }

        /** A model of Windows, where the JDK binds with SO_EXCLUSIVEADDRUSE. */
        private static void worksWhereAWildcardShutsOutLaterBinds() throws IOException {
            List<DatagramChannel> wildcards = new ArrayList<>();
            ChannelCalls exclusive = new ChannelCalls() {
                @Override
                public void bind(DatagramChannel channel, InetSocketAddress address) throws IOException {
                    if (wildcards.stream().anyMatch(DatagramChannel::isOpen)) {
                        throw new BindException("Permission denied");
                    }
                    channel.bind(address);
                    if (address.getAddress().isAnyLocalAddress()) {
                        wildcards.add(channel);
                    }
                }
            };
            try (Rig server = new Rig(
                            (counters, log) -> new PortableNetwork(Settings.DEFAULTS, counters, log, exclusive));
                    Rig client = new Rig(Path.PORTABLE)) {
                int port = server.bind("0.0.0.0", true).localAddress().getPort();
                answersFromTheAddressDialled(server, client, port);
                keepsThePortToItself(client, port);
                assertThat(server.warnings).noneMatch(warning -> warning.contains("cannot bind"));
            }
        }

        private static void answersFromTheAddressDialled(Rig server, Rig client, int port) throws IOException {
            for (List<String> ends : List.of(
                    List.of("127.0.0.1", "127.0.0.2"),
                    List.of("10.9.0.1", "10.9.0.2"),
                    List.of("10.9.0.2", "10.9.0.1"),
                    List.of("fd09::1", "fd09::2"),
                    List.of("fd09::2", "fd09::1"))) {
                InetSocketAddress dialled = new InetSocketAddress(ends.get(1), port);
                assertThat(echo(server, client, Route.to(dialled, client.bind(ends.get(0), false))))
                        .isEqualTo(dialled);
            }
        }

        private static void hearsBroadcastAndMulticastOnce(Rig server, Rig client, int port) throws IOException {
            Socket socket = client.bind("10.9.0.1", false);
            socket.enableBroadcast();
            for (String group : List.of("10.9.0.255", "255.255.255.255", "239.9.9.9")) {
                InetSocketAddress replier = echo(server, client, Route.to(new InetSocketAddress(group, port), socket));
                assertThat(Interfaces.localAddresses()).contains(replier.getAddress());
            }
        }

        private static void keepsThePortToItself(Rig other, int port) throws IOException {
            assertThatThrownBy(() -> other.network.bind(new InetSocketAddress(port), true, other::keep))
                    .hasMessageContaining("Address already in use");
            try (DatagramChannel sharer = DatagramChannel.open().setOption(StandardSocketOptions.SO_REUSEADDR, true)) {
                assertThatThrownBy(() -> sharer.bind(new InetSocketAddress("10.9.0.2", port)))
                        .isInstanceOf(BindException.class);
            }
        }

        /** The kernel fragments a lone datagram, but refuses a run of them. */
        private static void sendsBeyondTheMtu(Rig server, Rig client, int port) throws IOException {
            Route route = Route.to(new InetSocketAddress("10.9.0.1", port), client.bind("10.9.0.2", false));
            for (int round = 0; round < 2; round++) {
                for (int i = 0; i < 10; i++) {
                    send(route, filled(1_400, 1));
                }
                client.network.flush();
                assertThat(server.take(10)).extracting(Arrival::bytes).containsOnly(filled(1_400, 1));
            }
            if (client.network.path() == Path.LINUX) {
                assertThat(client.counter("socket_gso_refusals")).isEqualTo(1);
            }
        }

        /** A connected channel, like a NAT, takes replies only from the address that was dialled. */
        private static void connectsThroughANat(Path path) throws IOException {
            try (Endpoint server = Echoes.onCaller(path).plaintext().listen(0);
                    Endpoint client = Echoes.onCaller(path).open();
                    DatagramChannel inner = DatagramChannel.open().bind(Echoes.LOOPBACK);
                    DatagramChannel outer = DatagramChannel.open().bind(Echoes.LOOPBACK)) {
                inner.configureBlocking(false);
                outer.connect(
                        new InetSocketAddress("127.0.0.2", server.localAddress().getPort()));
                outer.configureBlocking(false);
                Echoes atServer = Echoes.server();
                Echoes player = Echoes.players();
                client.connect(Ticket.plaintext((InetSocketAddress) inner.getLocalAddress()));
                ByteBuffer buffer = ByteBuffer.allocate(2_048);
                SocketAddress playerAddress = null;
                while (player.received < 10 && player.closes.isEmpty()) {
                    if (player.hasAllEchoes()) {
                        player.sendOneEach();
                    }
                    client.poll(player, 16);
                    SocketAddress from = inner.receive(buffer.clear());
                    if (from != null) {
                        playerAddress = from;
                        outer.write(buffer.flip());
                    }
                    server.poll(atServer, 16);
                    if (outer.read(buffer.clear()) > 0) {
                        inner.send(buffer.flip(), playerAddress);
                    }
                }
                player.assertUnharmed();
            }
        }

        /** Returns where the answer came from. */
        private static InetSocketAddress echo(Rig server, Rig client, Route route) {
            assertThat(send(route, new byte[1])).isTrue();
            client.network.flush();
            send(server.take(1).get(0).route(), new byte[1]);
            server.network.flush();
            return client.take(1).get(0).route().remote.toSocketAddress();
        }
    }
}
