package io.tickwire.tools.unconnected;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.tickwire.Endpoint;
import io.tickwire.Receipt;
import io.tickwire.Threading;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Cli;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.serve.Echo;
import io.tickwire.unconnected.Unconnected;
import io.tickwire.unconnected.UnconnectedHandler;
import io.tickwire.unconnected.UnconnectedMessage;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sends one unconnected message and shows the reply. */
@Command(
        name = "message",
        sortOptions = false,
        description = "Send one message with no connection, and print the reply.")
public final class MessageCommand implements Job {
    private static final Duration STOP_CHECK = ofMillis(50);

    @Parameters(index = "0", paramLabel = "HOST:PORT", description = "A server that runs with --unconnected.")
    private @Nullable InetSocketAddress server;

    @Parameters(index = "1", arity = "0..1", paramLabel = "TEXT", description = "The message.")
    private @Nullable String text;

    @Option(names = "--file", paramLabel = "FILE", description = "Send this file's bytes in place of TEXT.")
    private @Nullable Path file;

    @Option(names = "--output", paramLabel = "FILE", description = "Save the reply's exact bytes in a new file.")
    private @Nullable Path output;

    @Option(
            names = "--reply-size",
            paramLabel = "BYTES",
            converter = Units.Bytes.class,
            description = "Pad the message to allow a reply this long. Default: 1200, or the message's size if more.")
    private long replyBytes = 1200;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "How long to wait for the reply, up to 20s. Default: 5s.")
    private Duration timeout = ofSeconds(5);

    private byte @Nullable [] reply;
    private boolean confirmed;

    @Override
    public void run(Terminal terminal) throws IOException {
        if (output != null && Files.exists(output)) {
            throw Failure.of(output + " exists already");
        }
        try {
            Unconnected.TIMEOUT.check(timeout);
        } catch (IllegalArgumentException e) {
            throw Failure.usage(Cli.describe(e).replace(Unconnected.TIMEOUT.name() + "=", "--timeout "));
        }
        InetSocketAddress to = Addresses.destination(requireNonNull(server));
        try (Endpoint endpoint = Endpoint.builder(Echo.PROTOCOL)
                .threading(Threading.CALLER)
                .set(Unconnected.TIMEOUT, timeout)
                .open()) {
            Unconnected unconnected = Unconnected.on(endpoint, handlerFor(to));
            Failure.requireBetween("--reply-size", replyBytes, 0, unconnected.maxMessageBytes());
            byte[] message = read(unconnected.maxMessageBytes());
            unconnected.request(to, message, Math.max(message.length, (int) replyBytes), 0);
            long deadlineNs = endpoint.nanoTime() + timeout.toNanos();
            while (reply == null && endpoint.nanoTime() - deadlineNs < 0 && !terminal.stopRequested()) {
                endpoint.poll((connection, ignored) -> {}, 1, STOP_CHECK);
            }
        }
        if (reply == null) {
            String where = Addresses.format(to);
            throw Failure.of(
                    confirmed
                            ? where + " took the message but did not reply; a long reply needs a larger --reply-size"
                            : "no answer from " + where + " in " + Units.show(timeout)
                                    + "; is --unconnected on there?");
        }
        if (output != null) {
            Files.write(output, reply, StandardOpenOption.CREATE_NEW);
        } else {
            new String(reply, UTF_8).lines().forEach(terminal::println);
        }
    }

    private byte[] read(int limitBytes) throws IOException {
        if ((text == null) == (file == null)) {
            throw Failure.usage("give either TEXT or --file FILE");
        }
        byte[] bytes;
        if (file == null) {
            bytes = requireNonNull(text).getBytes(UTF_8);
        } else {
            try (InputStream in = Files.newInputStream(Failure.requireFile(file))) {
                bytes = in.readNBytes(limitBytes + 1);
            }
        }
        if (bytes.length > limitBytes) {
            throw Failure.usage(
                    "a message holds at most " + limitBytes + " bytes; for more use a transfer: tickwire send");
        }
        return bytes;
    }

    private UnconnectedHandler handlerFor(InetSocketAddress to) {
        return new UnconnectedHandler() {
            @Override
            public void onMessage(UnconnectedMessage message) {
                if (message.sender().equals(to)) {
                    reply = message.toBytes();
                }
            }

            @Override
            public void onReceipt(InetSocketAddress address, long tag, Receipt receipt) {
                confirmed = receipt == Receipt.DELIVERED;
            }
        };
    }
}
