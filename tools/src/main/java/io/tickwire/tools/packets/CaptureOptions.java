package io.tickwire.tools.packets;

import io.tickwire.Capture;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.serve.ForwardingHandler;
import io.tickwire.tools.serve.ServeFeature;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Records the connections of {@code serve}. */
public final class CaptureOptions implements ServeFeature {
    @Option(names = "--capture", paramLabel = "FILE", description = "Record every connection in a new pcap file.")
    private @Nullable Path file;

    @Option(names = "--capture-decrypted", description = "Record datagrams as they are inside the encryption.")
    private boolean decrypted;

    @Option(
            names = "--capture-limit",
            paramLabel = "BYTES",
            converter = Units.Bytes.class,
            description = "The largest size of the file. Default: 1GiB.")
    private @Nullable Long maxFileBytes;

    private Runnable finish = () -> {};

    @Override
    public void configure(Endpoint.Builder builder, Terminal terminal) {
        if (file == null && (decrypted || maxFileBytes != null)) {
            throw Failure.usage((decrypted ? "--capture-decrypted" : "--capture-limit") + " needs --capture FILE");
        }
    }

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        Path path = file;
        if (path == null) {
            return next;
        }
        Capture.View view = decrypted ? Capture.View.DECRYPTED : Capture.View.WIRE;
        Capture capture = maxFileBytes == null ? Capture.open(path, view) : Capture.open(path, view, maxFileBytes);
        finish = () -> {
            capture.close();
            terminal.line(
                    "captured %d datagrams in %s, and left out %d",
                    capture.writtenDatagrams(), path, capture.droppedDatagrams());
        };
        return new ForwardingHandler(next) {
            @Override
            public void onOpen(Connection connection) {
                capture.add(connection);
                super.onOpen(connection);
            }
        };
    }

    @Override
    public void stop() {
        finish.run();
    }
}
