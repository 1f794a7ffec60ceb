package io.tickwire.tools.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tickwire.Endpoint;
import io.tickwire.EndpointMeter;
import io.tickwire.Handler;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** Serves an endpoint's or a gateway's meters and health over HTTP, on threads of its own. */
public final class Metrics implements ServeFeature {
    private static final String METRICS_PATH = "/metrics";
    private static final String HEALTH_PATH = "/health";
    private static final int THREADS = 4;
    private static final int BACKLOG = 16;

    @Option(
            names = "--metrics",
            paramLabel = "[HOST:]PORT",
            converter = LoopbackUnlessNamed.class,
            description = "Serve Prometheus metrics over HTTP at /metrics, and /health. A port alone is on loopback.")
    private @Nullable InetSocketAddress address;

    private Runnable stop = () -> {};

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        serve(endpoint::meters, endpoint::isAlive, terminal);
        return next;
    }

    /** Starts to serve, if the option was given. */
    public void serve(Supplier<List<EndpointMeter>> meters, BooleanSupplier healthy, Terminal terminal) {
        if (address == null) {
            return;
        }
        // Without a limit, scrapers that stall in mid-request would hold every thread for good.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "5");
        HttpServer server;
        try {
            server = HttpServer.create(Addresses.resolve(address), BACKLOG);
        } catch (IOException e) {
            throw Failure.of("cannot serve metrics on " + Addresses.format(address) + ": " + e.getMessage());
        }
        ExecutorService threads =
                new ThreadPoolExecutor(THREADS, THREADS, 0, SECONDS, new ArrayBlockingQueue<>(BACKLOG));
        server.setExecutor(threads);
        server.createContext("/", exchange -> answer(exchange, meters, healthy));
        server.start();
        stop = () -> {
            server.stop(0);
            threads.shutdownNow();
        };
        terminal.println("metrics at http://" + Addresses.format(server.getAddress()) + METRICS_PATH);
    }

    @Override
    public void stop() {
        stop.run();
    }

    static void answer(HttpExchange exchange, Supplier<List<EndpointMeter>> meters, BooleanSupplier healthy)
            throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            if (!path.equals(METRICS_PATH) && !path.equals(HEALTH_PATH)) {
                exchange.sendResponseHeaders(404, -1);
            } else if (!exchange.getRequestMethod().equals("GET")) {
                exchange.getResponseHeaders().set("Allow", "GET");
                exchange.sendResponseHeaders(405, -1);
            } else if (path.equals(METRICS_PATH)) {
                reply(exchange, 200, MetricsPage.CONTENT_TYPE, MetricsPage.of(meters.get()));
            } else if (healthy.getAsBoolean()) {
                reply(exchange, 200, "text/plain", "ok\n".getBytes(UTF_8));
            } else {
                reply(exchange, 503, "text/plain", "not taking players\n".getBytes(UTF_8));
            }
        }
    }

    private static void reply(HttpExchange exchange, int status, String contentType, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", contentType);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    static final class LoopbackUnlessNamed implements ITypeConverter<InetSocketAddress> {
        @Override
        public InetSocketAddress convert(String text) {
            return Addresses.parse(text.matches(":?\\d+") ? "127.0.0.1:" + text.replace(":", "") : text);
        }
    }
}
