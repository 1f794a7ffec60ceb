package io.tickwire.tools.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** Serves the endpoint's counters in Prometheus's text format, on threads of its own. */
final class Metrics implements ServeFeature {
    private static final String PATH = "/metrics";
    private static final int THREADS = 4;
    private static final int BACKLOG = 16;

    @Option(
            names = "--metrics",
            paramLabel = "[HOST:]PORT",
            converter = LoopbackUnlessNamed.class,
            description = "Serve Prometheus metrics over HTTP at /metrics. A port alone is on loopback.")
    private @Nullable InetSocketAddress address;

    private Runnable stop = () -> {};

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        if (address == null) {
            return next;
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
        server.createContext("/", exchange -> answer(exchange, endpoint));
        server.start();
        stop = () -> {
            server.stop(0);
            threads.shutdownNow();
        };
        terminal.println("metrics at http://" + Addresses.format(server.getAddress()) + PATH);
        return next;
    }

    @Override
    public void stop() {
        stop.run();
    }

    private static void answer(HttpExchange exchange, Endpoint endpoint) throws IOException {
        try (exchange) {
            if (!exchange.getRequestURI().getPath().equals(PATH)) {
                exchange.sendResponseHeaders(404, -1);
            } else if (!exchange.getRequestMethod().equals("GET")) {
                exchange.getResponseHeaders().set("Allow", "GET");
                exchange.sendResponseHeaders(405, -1);
            } else {
                byte[] body = text(endpoint).getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            }
        }
    }

    private static String text(Endpoint endpoint) {
        StringBuilder text = new StringBuilder()
                .append(sample("connections", "gauge", endpoint.connectionCount()))
                .append(sample("memory_in_use_bytes", "gauge", endpoint.memoryInUseBytes()));
        endpoint.counters().forEach((name, count) -> text.append(sample(name + "_total", "counter", count)));
        return text.toString();
    }

    private static String sample(String name, String type, long value) {
        return "# TYPE tickwire_" + name + " " + type + "\ntickwire_" + name + " " + value + "\n";
    }

    static final class LoopbackUnlessNamed implements ITypeConverter<InetSocketAddress> {
        @Override
        public InetSocketAddress convert(String text) {
            return Addresses.parse(text.matches(":?\\d+") ? "127.0.0.1:" + text.replace(":", "") : text);
        }
    }
}
