package io.tickwire.tools.unconnected;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.serve.ServeFeature;
import io.tickwire.unconnected.Unconnected;
import io.tickwire.unconnected.UnconnectedMessage;
import java.net.InetAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Makes {@code serve} echo unconnected messages and answer discovery. */
public final class UnconnectedEcho implements ServeFeature {
    private static final String DEFAULT_NAME = "Tickwire echo server";

    @Option(names = "--unconnected", description = "Also echo unconnected messages and answer discovery.")
    private boolean enabled;

    @Option(names = "--name", paramLabel = "TEXT", description = "What discover shows. Default: " + DEFAULT_NAME + ".")
    private @Nullable String name;

    @Option(names = "--group", paramLabel = "IP", description = "Also answer discovery on this multicast group.")
    private @Nullable InetAddress group;

    @Override
    public void configure(Endpoint.Builder builder, Terminal terminal) {
        if (!enabled && (group != null || name != null)) {
            throw Failure.usage((group != null ? "--group" : "--name") + " needs --unconnected");
        }
    }

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        if (!enabled) {
            return next;
        }
        Unconnected unconnected = Unconnected.on(endpoint, UnconnectedEcho::echo);
        unconnected.advertise(Objects.requireNonNullElse(name, DEFAULT_NAME).getBytes(UTF_8));
        if (group != null) {
            CompletableFuture<Void> joined = unconnected.joinGroup(group);
            while (!joined.isDone()) {
                endpoint.poll(next, 1, ofMillis(10));
            }
            Throwable failure = joined.handle((unused, error) -> error).join();
            if (failure != null) {
                throw Failure.of("--group: " + failure.getMessage());
            }
        }
        return next;
    }

    /** A sender with larger chunks can send more than this end can send back. */
    private static void echo(UnconnectedMessage message) {
        if (message.length() <= message.maxReplyBytes()) {
            message.reply(message.buffer(), 0, message.length(), Connection.NO_RECEIPT);
        }
    }
}
