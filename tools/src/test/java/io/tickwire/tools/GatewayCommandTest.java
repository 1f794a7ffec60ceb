package io.tickwire.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Ticket;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GatewayCommandTest {
    @TempDir
    private Path directory;

    @Test
    void shouldRelayToAServerThatDialsInAndTakeAClientWhoseUdpIsBlocked() throws IOException {
        Path key = directory.resolve("tunnel.key");
        assertThat(Shell.run("keygen --tunnel", key).status()).isZero();
        try (Shell gateway = Shell.start("gateway --bind 127.0.0.1:0 --drain 0 --relay", "echo=0," + key);
                Shell server = Shell.start(
                        "serve --plaintext --bind 127.0.0.1:0 --tunnel " + gateway.await("relay echo at (\\S+)\\s")
                                + " --tunnel-key",
                        key);
                DatagramSocket silent = new DatagramSocket(new InetSocketAddress("127.0.0.1", 0))) {
            server.address();
            Shell byUdp =
                    Shell.run("load --plaintext --quiet --duration 200ms " + gateway.await("relay echo at (\\S+)\\s"));
            Shell byTcp = Shell.run("load --plaintext --quiet --duration 200ms 127.0.0.1:" + silent.getLocalPort()
                    + " --gateway https://" + gateway.address() + "/echo --gateway-hash "
                    + gateway.await("hash (\\w+)"));
            gateway.close();

            assertThat(byUdp.status()).as("%s", byUdp).isZero();
            assertThat(byTcp.status()).as("%s", byTcp).isZero();
            assertThat(gateway.out()).contains("opened_udp 1", "opened_websocket 1");
        }
    }

    @Test
    void shouldTurnUnhealthyAndWaitForItsLastSessionWhenStopped() throws Exception {
        try (Shell gateway = Shell.start(
                "gateway --bind 127.0.0.1:0 --server a=127.0.0.1:9 --metrics 0 --set handshakeTimeout=1m")) {
            URI metrics = URI.create(gateway.await("metrics at (\\S+)\\s"));
            CompletableFuture<Void> stopped;
            try (Socket session = new Socket(
                    "127.0.0.1", URI.create("tcp://" + gateway.address()).getPort())) {
                while (!new String(get(metrics).getInputStream().readAllBytes(), "UTF-8")
                        .contains("tickwire_gateway_sessions 1")) {
                    Thread.sleep(5);
                }
                assertThat(get(metrics.resolve("/health")).getResponseCode()).isEqualTo(200);

                stopped = CompletableFuture.runAsync(gateway::close);

                gateway.await("(draining)");
                assertThat(get(metrics.resolve("/health")).getResponseCode()).isEqualTo(503);
                assertThat(stopped).isNotDone();
            }
            stopped.get();
            assertThat(gateway.status()).isZero();
        }
    }

    @Test
    void shouldPutAGatewayInATicket() {
        Path issuer = directory.resolve("issuer.key");
        Shell.run("keygen --issuer", issuer);
        String serverKey =
                Shell.run("keygen", directory.resolve("server.key")).out().strip();

        Shell token = Shell.run(
                "token a.example:1 --server-name a --player p --gateway https://g.example/a --server-key " + serverKey
                        + " --issuer-key",
                issuer);

        assertThat(Ticket.parse(token.out()).gateway().orElseThrow().url()).hasToString("https://g.example/a");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--drain 1s | give at least one --server",
                "--server 127.0.0.1:9 | is not NAME=HOST:PORT",
                "--server a=127.0.0.1 | is not HOST:PORT",
                "--server a=127.0.0.1:9 --server a=127.0.0.1:9 | already has a server named a",
                "--relay a=7777 | is not NAME=PORT,KEYFILE",
                "--relay a=0,absent.key | no such file",
                "--server a=127.0.0.1:9 --cert a.pem | --cert and --key go together",
                "--server a=127.0.0.1:9 --origin game.example | like https://game.example",
                "--server a=127.0.0.1:9 --proxy-from lb.example | is not an IP address",
                "--server a=127.0.0.1:9 --set maxSessions=0 | maxSessions=0 must be from 1"
            })
    void shouldNameWhatIsWrongWithItsOptions(String options, String cause) {
        Shell gateway = Shell.run("gateway --bind 127.0.0.1:0 " + options);

        assertThat(gateway.status()).isEqualTo(2);
        assertThat(gateway.err()).contains(cause).hasLineCount(1);
    }

    private static HttpURLConnection get(URI uri) throws IOException {
        return (HttpURLConnection) uri.toURL().openConnection();
    }
}
