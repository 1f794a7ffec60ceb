package io.tickwire.arena;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The REST API of the sidecar that Agones runs beside a game server. Calls block, so make none from a tick. */
public final class Agones implements AutoCloseable {
    private static final String ANNOTATION_PREFIX = "agones.dev/sdk-";
    private static final Duration CALL_TIMEOUT = ofSeconds(2);
    private static final long RETRY_MS = 100;

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final ScheduledExecutorService heartbeat = Executors.newSingleThreadScheduledExecutor();
    private final URI sidecar;
    private final Duration patience;
    private volatile boolean allocated;

    /** The sidecar may start after the game, so each call is tried again for as long as {@code patience}. */
    public Agones(int port, Duration patience) {
        sidecar = URI.create("http://localhost:" + port);
        this.patience = patience;
    }

    /** Returns the name of this GameServer, which no other in the namespace has. */
    public String serverName() throws IOException, InterruptedException {
        return retry(() -> {
            String name = read("object_meta", "name");
            if (name.isEmpty()) {
                throw new IOException("GET /gameserver gave no name");
            }
            return name;
        });
    }

    /** Sets an annotation, and waits until it shows: the sidecar answers first and writes it later. */
    void annotate(String key, String value) throws IOException, InterruptedException {
        retry(() -> call("PUT", "/metadata/annotation", Map.of("key", key, "value", value)));
        retry(() -> {
            if (!read("object_meta", "annotations", ANNOTATION_PREFIX + key).equals(value)) {
                throw new IOException("the annotation " + key + " has not been written");
            }
            return value;
        });
    }

    /** Offers this server for allocation. */
    public void ready() throws IOException, InterruptedException {
        retry(() -> call("POST", "/ready", Map.of()));
    }

    /** Asks for this server to be deleted. Kubernetes then sends SIGTERM, unless it has already. */
    void shutdown() throws IOException, InterruptedException {
        retry(() -> call("POST", "/shutdown", Map.of()));
    }

    /** Pings for as long as the game is healthy. Agones replaces a server whose pings stop. */
    @SuppressWarnings("FutureReturnValueIgnored") // It runs until close.
    public void startHeartbeat(Duration period, BooleanSupplier isHealthy, Consumer<String> warnings) {
        heartbeat.scheduleWithFixedDelay(() -> beat(isHealthy, warnings), 0, period.toMillis(), MILLISECONDS);
    }

    /** Tells whether a heartbeat has found that a matchmaker took this server. */
    boolean isAllocated() {
        return allocated;
    }

    private void beat(BooleanSupplier isHealthy, Consumer<String> warnings) {
        try {
            if (isHealthy.getAsBoolean()) {
                call("POST", "/health", Map.of());
            }
            allocated = allocated || read("status", "state").equals("Allocated");
        } catch (IOException e) {
            warnings.accept("Agones: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns a field of the GameServer, or "" if it is not set. */
    private String read(String... path) throws IOException, InterruptedException {
        try {
            JsonElement field =
                    JsonParser.parseString(send(request("/gameserver").GET().build()));
            for (String key : path) {
                field = field instanceof JsonObject object ? object.get(key) : null;
            }
            return field != null && field.isJsonPrimitive() ? field.getAsString() : "";
        } catch (JsonParseException e) {
            throw new IOException("GET /gameserver gave no JSON", e);
        }
    }

    private String call(String method, String path, Map<String, String> body) throws IOException, InterruptedException {
        return send(request(path)
                .header("Content-Type", "application/json")
                .method(method, BodyPublishers.ofString(new Gson().toJson(body)))
                .build());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(sidecar.resolve(path)).timeout(CALL_TIMEOUT);
    }

    private String send(HttpRequest request) throws IOException, InterruptedException {
        String what = request.method() + " " + request.uri();
        HttpResponse<String> response;
        try {
            response = http.send(request, BodyHandlers.ofString());
        } catch (IOException e) {
            throw new IOException(what + " got no answer (" + e + ")", e);
        }
        if (response.statusCode() != 200) {
            throw new IOException(what + " answered " + response.statusCode() + " " + response.body());
        }
        return response.body();
    }

    private interface Attempt {
        String run() throws IOException, InterruptedException;
    }

    private String retry(Attempt attempt) throws IOException, InterruptedException {
        long deadlineNs = System.nanoTime() + patience.toNanos();
        while (true) {
            try {
                return attempt.run();
            } catch (IOException e) {
                if (System.nanoTime() - deadlineNs >= 0) {
                    throw new IOException("Agones: " + e.getMessage(), e);
                }
                Thread.sleep(RETRY_MS);
            }
        }
    }

    @Override
    public void close() {
        heartbeat.shutdownNow();
    }
}
