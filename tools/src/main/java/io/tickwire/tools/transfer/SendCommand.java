package io.tickwire.tools.transfer;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Ticket;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Job;
import io.tickwire.tools.cli.SettingOptions;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.TrustOptions;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.serve.Echo;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferSettings;
import io.tickwire.transfer.Transfers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sends one file to {@code serve --dir}, and succeeds only when it is whole on the server's disk. */
@Command(
        name = "send",
        sortOptions = false,
        description = "Send a file to 'tickwire serve --dir'. Sending it again resumes.")
public final class SendCommand implements Job {
    private static final Duration POLL_TIMEOUT = ofMillis(50);
    private static final long ABORT_PATIENCE_NS = SECONDS.toNanos(2);

    @Parameters(index = "0", paramLabel = "FILE", description = "The file to send.")
    private @Nullable Path path;

    @Parameters(index = "1", arity = "0..1", paramLabel = "HOST:PORT", description = "The server.")
    private @Nullable InetSocketAddress address;

    @Option(names = "--name", paramLabel = "NAME", description = "The name on the server. Default: the file's own.")
    private @Nullable String name;

    @Option(
            names = "--rate",
            paramLabel = "RATE",
            converter = Units.BitsPerSecond.class,
            description = "Use no more than this, such as 20Mbit. Default: what the link allows.")
    private long bitsPerSecond;

    @Mixin
    private final TrustOptions trust = new TrustOptions();

    @Mixin
    private final SettingOptions settings = new SettingOptions();

    private @Nullable CloseReason closeReason;

    private final Handler handler = new Handler() {
        @Override
        public void onMessage(Connection connection, Message message) {}

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            closeReason = reason;
        }
    };

    @Override
    public void run(Terminal terminal) throws IOException {
        Path source = Failure.requireFile(requireNonNull(path));
        if (!Files.isRegularFile(source)) {
            throw Failure.usage(source + " is not a regular file");
        }
        Ticket ticket = trust.ticket(address, terminal).withAesGcm();
        Endpoint.Builder builder = Endpoint.builder(Echo.PROTOCOL)
                .set(TransferSettings.BYTES_PER_SECOND, (bitsPerSecond + Byte.SIZE - 1) / Byte.SIZE);
        settings.applyTo(builder);
        try (Endpoint endpoint = builder.open()) {
            Transfers<Connection> transfers = Transfers.of(endpoint);
            // The handshake runs while the file is hashed, so that a wrong address does not wait for a large file.
            Connection connection = endpoint.connect(ticket);
            SharedFile file = hash(source, endpoint, terminal);
            while (!connection.isOpen()) {
                endpoint.poll(handler, 1, POLL_TIMEOUT);
                checkGoingOn(terminal);
            }
            long startNs = System.nanoTime();
            Transfer transfer = transfers.sendFile(connection, file, completed -> {});
            follow(transfer, endpoint, terminal);
            report(file, transfer, System.nanoTime() - startNs, terminal);
        }
    }

    private SharedFile hash(Path source, Endpoint endpoint, Terminal terminal) throws IOException {
        var progress = new Progress(terminal, "hashing", Files.size(source), System.nanoTime());
        SharedFile file = SharedFile.hash(source, hashedBytes -> {
            endpoint.poll(handler, 1);
            checkGoingOn(terminal);
            progress.update(hashedBytes, 0, System.nanoTime());
        });
        return name == null ? file : file.named(name);
    }

    private void checkGoingOn(Terminal terminal) {
        if (terminal.stopRequested()) {
            throw Failure.of("interrupted");
        }
        if (closeReason != null) {
            throw Failure.of("cannot connect: " + closeReason);
        }
    }

    private void follow(Transfer transfer, Endpoint endpoint, Terminal terminal) {
        var progress = new Progress(terminal, "sending", transfer.size(), System.nanoTime());
        while (!transfer.isDone() && !terminal.stopRequested()) {
            endpoint.poll(handler, 16, POLL_TIMEOUT);
            progress.update(transfer.transferredBytes(), transfer.skippedBytes(), System.nanoTime());
        }
        transfer.abort("the sender was interrupted");
        for (long sinceNs = System.nanoTime();
                !transfer.isDone() && System.nanoTime() - sinceNs < ABORT_PATIENCE_NS; ) {
            endpoint.poll(handler, 16, POLL_TIMEOUT);
        }
    }

    private static void report(SharedFile file, Transfer transfer, long elapsedNs, Terminal terminal) {
        boolean done = transfer.isDone();
        AbortReason reason = transfer.abortReason();
        String got = Units.showBytes(transfer.transferredBytes()) + " of " + Units.showBytes(file.size());
        if (!done || (reason != null && reason.cause() == AbortReason.Cause.CANCELLED && !reason.byPeer())) {
            throw Failure.of("interrupted at " + got + "; send it again to resume");
        }
        if (reason != null) {
            throw Failure.of(file.name() + " was not stored: " + reason + advice(reason, transfer, got));
        }
        long sentBytes = file.size() - transfer.skippedBytes();
        if (sentBytes == 0 && file.size() > 0) {
            terminal.line("the server has %s already, sha256 %s", file.name(), file.sha256());
            return;
        }
        double seconds = elapsedNs / 1e9;
        String resumed = transfer.skippedBytes() == 0 ? "" : ", resumed at " + Units.showBytes(transfer.skippedBytes());
        terminal.line(
                "sent %s: %s in %.1f s (%s/s)%s, sha256 %s",
                file.name(),
                Units.showBytes(sentBytes),
                seconds,
                Units.showBytes((long) (sentBytes / seconds)),
                resumed,
                file.sha256());
    }

    private static String advice(AbortReason reason, Transfer transfer, String got) {
        return switch (reason.cause()) {
            case FILE_EXISTS -> "; use --name, or start the server with --overwrite";
            case BAD_NAME -> "; use --name";
            case DISCONNECTED, TIMED_OUT ->
                transfer.transferredBytes() == 0 ? "" : "; stopped at " + got + ", send it again to resume";
            default -> "";
        };
    }
}
