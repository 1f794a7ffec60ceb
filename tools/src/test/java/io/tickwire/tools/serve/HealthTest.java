package io.tickwire.tools.serve;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.tickwire.Endpoint;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import org.junit.jupiter.api.Test;

class HealthTest {
    @Test
    void anEndpointThatHasStoppedIsUnhealthyAndStillHasItsMeters() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 1);
        try (Endpoint endpoint = Endpoint.builder(Echo.PROTOCOL).open()) {
            server.createContext("/", exchange -> Metrics.answer(exchange, endpoint::meters, endpoint::isAlive));
            server.start();
            assertThat(status(server, "/health")).isEqualTo(200);
            endpoint.close();
            assertThat(status(server, "/health")).isEqualTo(503);
            assertThat(status(server, "/metrics")).isEqualTo(200);
        } finally {
            server.stop(0);
        }
    }

    private static int status(HttpServer server, String path) throws IOException {
        URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
        return ((HttpURLConnection) uri.toURL().openConnection()).getResponseCode();
    }
}
