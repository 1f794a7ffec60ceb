package io.tickwire.gateway;

import static io.tickwire.internal.host.Carriage.UDP;
import static io.tickwire.internal.host.Carriage.WEBSOCKET;
import static io.tickwire.internal.host.Carriage.WEBTRANSPORT;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DatagramPacket;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.ContinuationWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.socket.websocket.PinnedCertificates;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class GatewayTest extends Rig {
    @ParameterizedTest
    @EnumSource(names = {"WEBTRANSPORT", "WEBSOCKET"})
    void shouldCarryFullDatagramsAndLoseOnlyLargerProbes(Carriage carriage) throws Exception {
        start(Gateway.builder());
        BareClient client = open(carriage, "direct");

        client.send(BareServer.request(100, 1473, 0));
        assertEchoes(client);

        assertThat(count("dropped_too_large")).isOne();
        client.close();
        await(() -> gateway.sessionCount() == 0);
        assertThat(count("closed_bad_input")).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void shouldTellARelayedServerThePlayersAddressAndCarriage(Carriage carriage) throws Exception {
        start(Gateway.builder());
        BareClient client = open(carriage, "relayed");

        assertEchoes(client);
        assertEchoes(client);

        assertThat(server.lastRoute.remote.port()).isEqualTo(client.localPort());
        assertThat(server.lastRoute.carriage).isEqualTo(carriage);
        assertThat(gateway.sessionCount()).isOne();
    }

    @Test
    void shouldTellAServerWithoutATunnelWhichConnectionsGoOverTcp() throws Exception {
        start(Gateway.builder());
        DatagramSocket plain = closeLater(new DatagramSocket(ANY_PORT));
        plain.setSoTimeout(30_000);
        gateway.addServer("plain", (InetSocketAddress) plain.getLocalSocketAddress());

        for (String expected : List.of("c001020304000000", "c005060708000000", "e405060708")) {
            if (expected.startsWith("c0")) {
                open(expected.startsWith("c001") ? WEBTRANSPORT : WEBSOCKET, "plain")
                        .send(HexFormat.of().parseHex(expected));
            }
            java.net.DatagramPacket packet = new java.net.DatagramPacket(new byte[100], 100);
            plain.receive(packet);
            assertThat(HexFormat.of().formatHex(packet.getData(), 0, packet.getLength()))
                    .isEqualTo(expected);
        }
    }

    @Test
    void shouldLetARelayedServerSendOnlyToThoseWhoSpokeToIt() throws Exception {
        start(Gateway.builder());
        assertEchoes(open(UDP, ""));
        BareClient bystander = closeLater(BareClient.udp(gateway.addRelay("other", 0, KEY)));
        bystander.send(BareServer.request(100, 100, 0));
        awaitCount("dropped_server_away");
        Route toBystander = server.lastRoute.copy();
        toBystander.remote.set(new InetSocketAddress("127.0.0.1", bystander.localPort()));

        server.send(toBystander, 100);

        awaitCount("dropped_unknown_player");
        assertThat(count("datagrams_down")).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"WEBTRANSPORT", "WEBSOCKET"})
    void shouldRefuseOtherSitesOtherNamesAndAServerThatHasNotDialledIn(Carriage carriage) throws Exception {
        start(Gateway.builder().origin("https://Game.example:443/"));
        gateway.addRelay("away", 0, KEY);

        assertThat(closeLater(BareClient.open(carriage, address("direct"), "https://game.example", null))
                        .status())
                .isEqualTo(200);
        BareClient foreign = closeLater(BareClient.open(carriage, address("direct"), "https://game.example.org", null));
        assertThat(foreign.status()).isEqualTo(403);
        assertThat(open(carriage, "127.0.0.1").status()).isEqualTo(404);
        assertThat(open(carriage, "away").status()).isEqualTo(503);
        assertThat(gateway.counters())
                .containsEntry("refused_origin", 1L)
                .containsEntry("refused_unknown_server", 1L)
                .containsEntry("refused_server_away", 1L);
        if (carriage == WEBTRANSPORT) {
            foreign.send(BareServer.request(100, 100, 0));
            awaitCount("dropped_malformed");
        }
        assertThat(count("datagrams_up")).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "https://play.example,true",
        "http://play.example:8080,true",
        "http://localhost:5173,true",
        "http://[::1]:80,true",
        "https://other.example,false",
        "https://localhost.example,false",
        "null,false"
    })
    void shouldAllowTheGatewaysOwnHostAndLoopbackUnlessOriginsAreListed(String origin, boolean allowed) {
        assertThat(new Origins(Set.of()).allow(origin, "play.example:4433")).isEqualTo(allowed);
        assertThat(new Origins(Set.of("https://listed.example")).allow(origin, "play.example:4433"))
                .isFalse();
        assertThat(new Origins(Set.of("*")).allow(origin, "play.example:4433")).isTrue();
    }

    @Test
    void shouldKeepPlayersAndRefuseNewOnesWhileDraining() throws Exception {
        start(Gateway.builder());
        BareClient[] playing = {open(WEBTRANSPORT, "direct"), open(WEBSOCKET, "relayed"), open(UDP, "")};
        assertThat(https("GET /health HTTP/1.1\r\n\r\n"))
                .startsWith("HTTP/1.1 200")
                .endsWith("ok\n");

        gateway.drain();

        assertThat(https("GET /health HTTP/1.1\r\n\r\n")).startsWith("HTTP/1.1 503");
        assertThat(open(WEBTRANSPORT, "direct").status()).isEqualTo(503);
        assertThat(open(WEBSOCKET, "direct").status()).isEqualTo(503);
        open(UDP, "").send(new byte[] {(byte) 0xF0});
        await(() -> count("refused_draining") == 3);
        for (BareClient client : playing) {
            assertEchoes(client);
        }
        gateway.close();
        assertThat(playing[0].awaitClose() && playing[1].awaitClose()).isTrue();
    }

    @Test
    void shouldDropARemovedServersPlayersAndFreeItsPort() throws Exception {
        start(Gateway.builder());
        BareClient leaving = open(WEBSOCKET, "relayed");
        BareClient staying = open(WEBSOCKET, "direct");

        assertThat(gateway.hasServer("relayed") && gateway.remove("relayed")).isTrue();

        assertThat(leaving.awaitClose()).isTrue();
        assertEchoes(staying);
        assertThat(gateway.hasServer("relayed") || gateway.remove("relayed")).isFalse();
        assertThat(gateway.addRelay("relayed", relay.getPort(), KEY)).isEqualTo(relay);
    }

    @Test
    void shouldJoinFragmentsAnswerPingsAndEndOnTextOrAHugeMessage() throws Exception {
        start(Gateway.builder());
        BareClient client = open(WEBSOCKET, "direct");
        byte[] request = BareServer.request(100, 50, 7);
        client.channel.write(new BinaryWebSocketFrame(false, 0, Unpooled.wrappedBuffer(request, 0, 10)));
        client.channel.writeAndFlush(new PingWebSocketFrame(Unpooled.wrappedBuffer(new byte[3])));
        assertThat(client.take()).hasSize(3);
        client.channel.writeAndFlush(new ContinuationWebSocketFrame(Unpooled.wrappedBuffer(request, 10, 90)));
        assertThat(BareServer.numberOf(client.take())).isEqualTo(7);

        client.channel.writeAndFlush(new TextWebSocketFrame("hello"));
        BareClient huge = open(WEBSOCKET, "direct");
        huge.send(new byte[10_000]);

        assertThat(client.awaitClose() && huge.awaitClose()).isTrue();
        await(() -> count("closed_bad_input") == 2);
    }

    @Test
    void shouldOutliveNoiseOnEveryPort() throws Exception {
        start(Gateway.builder());
        BareClient playing = open(WEBTRANSPORT, "relayed");
        Random random = new Random(1);
        for (InetSocketAddress port : new InetSocketAddress[] {gateway.localAddress(), relay}) {
            BareClient noise = closeLater(BareClient.udp(port));
            for (int first = 0; first < 256; first++) {
                byte[] bytes = new byte[1 + random.nextInt(first % 2 == 0 ? 60 : 1400)];
                random.nextBytes(bytes);
                bytes[0] = (byte) (first == 0x55 ? 0 : first);
                noise.send(bytes);
                if (first % 32 == 0) {
                    assertEchoes(playing);
                }
            }
        }
        try (Socket plain = new Socket("127.0.0.1", gateway.localAddress().getPort())) {
            plain.getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
            awaitCount("closed_bad_input");
        }

        assertThat(https("POST /direct HTTP/1.1\r\n\r\n")).startsWith("HTTP/1.1 400");
        assertThat(https("nonsense\r\n\r\n")).startsWith("HTTP/1.1 400");
        awaitCount("tunnel_forged");
        assertEchoes(playing);
        await(() -> gateway.sessionCount() == 1);
    }

    @ParameterizedTest
    @EnumSource(names = {"WEBTRANSPORT", "WEBSOCKET"})
    void shouldTakeThePlayersAddressFromAListedBalancer(Carriage carriage) throws Exception {
        gateway = closeLater(Gateway.builder().proxyProtocolFrom("127.0.0.0/8").listen(ANY_PORT));
        gateway.addServer("direct", closeLater(new BareServer()).endpoint.localAddress());
        // The player that the header names is this socket, so that nothing could be sent elsewhere.
        BareClient named = closeLater(BareClient.udp(gateway.localAddress()));
        byte[] header = HexFormat.of()
                .parseHex("0d0a0d0a000d0a515549540a2111000c7f0000017f000001" + "%04x0001".formatted(named.localPort()));

        assertEchoes(closeLater(BareClient.open(carriage, address("direct"), null, new ChannelDuplexHandler() {
            private boolean sent;

            @Override
            public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
                ByteBuf prefix = Unpooled.wrappedBuffer(sent ? new byte[0] : header);
                sent = message instanceof ByteBuf;
                context.write(
                        message instanceof DatagramPacket packet
                                ? packet.replace(Unpooled.wrappedBuffer(prefix, packet.content()))
                                : Unpooled.wrappedBuffer(prefix, (ByteBuf) message),
                        promise);
            }
        })));

        named.send(new byte[100]);
        assertThat(open(WEBSOCKET, "direct").status()).isEqualTo(BareClient.CUT_OFF);
        await(() -> count("refused_proxy_header") == 2);
    }

    @Test
    void shouldNameTheCauseOfEachMistake() {
        start(Gateway.builder());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> gateway.addServer("direct", relay))
                .withMessageContaining("already has");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> gateway.addServer("a/b", relay))
                .withMessageContaining("'a/b'");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Gateway.builder().origin("game.example"))
                .withMessageContaining("https://");
        assertThatThrownBy(() -> Gateway.builder().listen(gateway.localAddress()))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("cannot bind 127.0.0.1:");
        assertThatThrownBy(() -> gateway.addRelay("second", relay.getPort(), KEY))
                .isInstanceOf(UncheckedIOException.class);
    }

    private String https(String request) throws Exception {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, new TrustManager[] {new PinnedCertificates(gateway.certificateHashes())}, null);
        try (Socket socket = tls.getSocketFactory()
                .createSocket("127.0.0.1", gateway.localAddress().getPort())) {
            socket.getOutputStream().write(request.getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII);
        }
    }
}
