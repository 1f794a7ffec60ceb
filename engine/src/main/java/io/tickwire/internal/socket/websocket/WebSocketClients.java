package io.tickwire.internal.socket.websocket;

import io.tickwire.GatewayAddress;
import io.tickwire.internal.thread.Daemons;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Opens WebSockets off the agent, since setting up TLS is slow and a look-up may hang. The JVM's proxy settings apply.
 */
final class WebSocketClients {
    private static final int HTTPS_PORT = 443;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final ExecutorService opener = Daemons.onDemand("tickwire-websocket");

    // Each client has a thread, so connections that trust alike share one. Only the opener uses these.
    private @Nullable HttpClient client;
    private List<String> trusted = List.of();

    @SuppressWarnings("FutureReturnValueIgnored") // The last stage takes every failure.
    void connect(GatewayAddress gateway, WebSocketLink link) {
        URI url = gateway.url();
        CompletableFuture.supplyAsync(() -> clientFor(gateway.certificateHashes()), opener)
                .thenComposeAsync(
                        http -> {
                            link.setGateway(new InetSocketAddress(
                                    url.getHost(), url.getPort() < 0 ? HTTPS_PORT : url.getPort()));
                            return http.newWebSocketBuilder()
                                    .connectTimeout(TIMEOUT)
                                    .buildAsync(URI.create(url.toString().replaceFirst("https", "wss")), link);
                        },
                        opener)
                .whenComplete((socket, failure) -> {
                    if (failure != null) {
                        link.fail(failure);
                    }
                });
    }

    private HttpClient clientFor(List<String> hashes) {
        if (client == null || !hashes.equals(trusted)) {
            HttpClient.Builder builder = HttpClient.newBuilder();
            if (!hashes.isEmpty()) {
                builder.sslContext(pinned(hashes));
            }
            client = builder.build();
            trusted = hashes;
        }
        return client;
    }

    private static SSLContext pinned(List<String> hashes) {
        try {
            SSLContext tls = SSLContext.getInstance("TLS");
            tls.init(null, new TrustManager[] {new PinnedCertificates(hashes)}, null);
            return tls;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK has no TLS", e);
        }
    }

    /** The JDK ends a client's thread once its sockets are closed and nothing refers to it. */
    void close() {
        opener.execute(() -> client = null);
        opener.shutdown();
    }
}
