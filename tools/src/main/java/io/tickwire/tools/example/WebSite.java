package io.tickwire.tools.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.tickwire.tools.cli.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the page's files on loopback, and plays the matchmaker at {@code POST /tickets/PLAYER}. */
final class WebSite implements AutoCloseable {
    /** Browsers offer WebTransport to a page without TLS only on loopback. */
    static final String HOST = InetAddress.getLoopbackAddress().getHostAddress();

    private static final Pattern TICKETS = Pattern.compile("/tickets/([\\w-]{1,32})");

    /** Only the suffix has a dot, so no path leaves the directory. */
    private static final Pattern FILE = Pattern.compile("/((?:[\\w-]+/)?[\\w-]+\\.(html|css|js|wasm))");

    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "wasm", "application/wasm");

    private final Path directory;
    private final Function<String, Optional<Map<String, String>>> matchmaker;
    private final HttpServer server;

    /**
     * {@code matchmaker} gives a player's tickets by their names, in texts that JSON need not escape, if there is room.
     */
    WebSite(int port, Path directory, Function<String, Optional<Map<String, String>>> matchmaker) {
        this.directory = directory;
        this.matchmaker = matchmaker;
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        } catch (IOException e) {
            throw Failure.of("cannot serve the page on port " + port + ": " + e.getMessage() + "; try another --port");
        }
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://" + HOST + ":" + server.getAddress().getPort() + "/";
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String method = exchange.getRequestMethod();
            String path = exchange.getRequestURI().getPath();
            Matcher tickets = TICKETS.matcher(path);
            Matcher file = FILE.matcher(path.equals("/") ? "/index.html" : path);
            if (method.equals("POST") && tickets.matches()) {
                Optional<String> json = matchmaker.apply(tickets.group(1)).map(WebSite::toJson);
                reply(
                        exchange,
                        json.isPresent() ? 200 : 503,
                        "application/json",
                        json.orElse("{}").getBytes(UTF_8));
            } else if (method.equals("GET")
                    && file.matches()
                    && Files.isRegularFile(directory.resolve(file.group(1)))) {
                reply(
                        exchange,
                        200,
                        TYPES.getOrDefault(file.group(2), ""),
                        Files.readAllBytes(directory.resolve(file.group(1))));
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
        }
    }

    private static String toJson(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> "\"" + field.getKey() + "\":\"" + field.getValue() + "\"")
                .collect(joining(",", "{", "}"));
    }

    private static void reply(HttpExchange exchange, int status, String contentType, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", contentType);
        exchange.getResponseHeaders().set("Cache-Control", "no-cache");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
