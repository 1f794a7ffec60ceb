package io.tickwire.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.GatewayAddress;
import io.tickwire.Handler;
import io.tickwire.Key;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Sockets;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.Tunnel;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The engine's own client and server, with a gateway between them. */
class FallbackTest extends Rig {
    private static final Channel CHAT = Channel.reliable("chat");
    private static final Protocol GAME = Protocol.of("game/1", CHAT);
    private static final Key SERVER_KEY = Key.insecureFromSeed(1);

    private final List<CloseReason> serverCloses = new ArrayList<>();
    private Endpoint game;
    private Endpoint client;
    private CloseReason clientClose;
    private long bytesAtClient;
    private Connection atServer;

    @BeforeEach
    void startGame() {
        gateway = closeLater(Gateway.builder().listen(ANY_PORT));
        relay = gateway.addRelay("relayed", 0, KEY);
        game = closeLater(Endpoint.builder(GAME)
                .key(SERVER_KEY)
                .set(Sockets.TUNNELS, List.of(new Tunnel(relay, KEY)))
                .listen(ANY_PORT));
        gateway.addServer("direct", game.localAddress());
        client = closeLater(Endpoint.builder(GAME).open());
        await(() -> game.counters().get("tunnels_opened") > 0);
    }

    @ParameterizedTest
    @CsvSource({"direct,OWN_THREAD", "relayed,CALLER"})
    void shouldPlayAndCloseByWebSocketWhenUdpGetsNoAnswer(String name, Threading threading) throws Exception {
        client = closeLater(Endpoint.builder(GAME).threading(threading).open());
        Connection connection = connect(silentPort(), address(name));

        assertEchoes(connection, 20);
        assertThat(client.counters()).containsEntry("websocket_fallbacks", 1L);
        assertThat(connection.remoteAddress()).isEqualTo(gateway.localAddress());

        connection.close("bye");
        play(() -> !serverCloses.isEmpty() && gateway.sessionCount() == 0);
        assertThat(serverCloses).singleElement().extracting(CloseReason::text).isEqualTo("bye");
    }

    @Test
    void shouldKeepToUdpWhereItWorks() {
        Connection connection = connect(relay, address("relayed"));

        assertEchoes(connection, 20);

        assertThat(client.counters()).containsEntry("websocket_fallbacks", 0L);
        assertThat(atServer.remoteAddress().getPort())
                .isEqualTo(connection.localAddress().getPort());
    }

    @Test
    void shouldMoveToTheWebSocketWhenUdpDiesAndToANewOneWhenThatIsCut() {
        Connection connection = connect(relay, address("direct"));
        assertEchoes(connection, 1);

        gateway.remove("relayed");
        assertEchoes(connection, 3);
        gateway.remove("direct");
        gateway.addServer("direct", game.localAddress());
        assertEchoes(connection, 3);

        assertThat(client.counters().get("websocket_fallbacks")).isGreaterThanOrEqualTo(2);
        assertThat(game.counters()).containsEntry("connections_opened", 1L);
    }

    @ParameterizedTest
    @CsvSource({"nobody,false,HTTP status 404", "direct,true,none of the ticket's hashes"})
    void shouldSayWhyBothWaysFailed(String name, boolean wrongHash, String cause) throws Exception {
        InetSocketAddress closedPort;
        try (DatagramSocket socket = new DatagramSocket(ANY_PORT)) {
            closedPort = (InetSocketAddress) socket.getLocalSocketAddress();
        }
        GatewayAddress way =
                wrongHash ? new GatewayAddress(address(name).url(), List.of("0".repeat(64))) : address(name);
        client.connect(Ticket.pinned(closedPort, SERVER_KEY.publicKey()).withGateway(way));

        play(() -> clientClose != null);

        assertThat(clientClose.text()).contains("nor through the gateway " + way.url(), cause);
    }

    private InetSocketAddress silentPort() throws Exception {
        return (InetSocketAddress) closeLater(new DatagramSocket(ANY_PORT)).getLocalSocketAddress();
    }

    private Connection connect(InetSocketAddress udp, GatewayAddress way) {
        Connection connection =
                client.connect(Ticket.pinned(udp, SERVER_KEY.publicKey()).withGateway(way));
        play(() -> connection.isOpen() || clientClose != null);
        assertThat(clientClose).isNull();
        return connection;
    }

    private void assertEchoes(Connection connection, int messages) {
        long expected = bytesAtClient + 5000L * messages;
        for (int i = 0; i < messages; i++) {
            assertThat(connection.send(CHAT, new byte[5000])).isEqualTo(SendResult.QUEUED);
        }
        play(() -> bytesAtClient == expected || clientClose != null);
        assertThat(clientClose).isNull();
    }

    private void play(BooleanSupplier until) {
        Handler echo = new Handler() {
            @Override
            public void onMessage(Connection connection, Message message) {
                atServer = connection;
                connection.send(CHAT, new byte[message.length()]);
            }

            @Override
            public void onClose(Connection connection, CloseReason reason) {
                serverCloses.add(reason);
            }
        };
        Handler player = new Handler() {
            @Override
            public void onMessage(Connection connection, Message message) {
                bytesAtClient += message.length();
            }

            @Override
            public void onClose(Connection connection, CloseReason reason) {
                clientClose = reason;
            }
        };
        await(() -> {
            game.poll(echo, 100);
            client.poll(player, 100);
            return until.getAsBoolean();
        });
    }
}
