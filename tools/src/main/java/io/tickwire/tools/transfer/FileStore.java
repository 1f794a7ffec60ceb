package io.tickwire.tools.transfer;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Security;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Terminal;
import io.tickwire.tools.cli.Units;
import io.tickwire.tools.serve.ServeFeature;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.FileOffer;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The part of {@code serve} that stores the files of {@code send}. */
public final class FileStore implements ServeFeature {
    @Option(names = "--dir", paramLabel = "DIR", description = "Store files from 'tickwire send' here.")
    private @Nullable Path directory;

    @Option(
            names = "--max-file-size",
            paramLabel = "BYTES",
            converter = Units.Bytes.class,
            description = "Refuse larger files. Default: whatever the disk has room for.")
    private @Nullable Long maxFileBytes;

    @Option(names = "--overwrite", description = "Let a file replace a different one of the same name.")
    private boolean overwrite;

    @Override
    public void configure(Endpoint.Builder builder, Terminal terminal) throws IOException {
        if (directory == null) {
            if (overwrite || maxFileBytes != null) {
                throw Failure.usage("--overwrite and --max-file-size need --dir");
            }
            return;
        }
        if (!Files.exists(directory)) {
            Files.createDirectories(directory);
        }
        if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
            throw Failure.usage("--dir " + directory + " is not a directory that can be written");
        }
        builder.set(Security.ALLOW_AES_GCM, true);
    }

    @Override
    public Handler start(Endpoint endpoint, Handler next, Terminal terminal) {
        // The size is checked below and not by the engine, so that a refusal shows at this end too.
        Transfers.of(endpoint).receiveFiles(Long.MAX_VALUE, offer -> answer(offer, terminal));
        return next;
    }

    private void answer(FileOffer<Connection> offer, Terminal terminal) {
        String what = offer.name() + " (" + Units.showBytes(offer.size()) + ") from "
                + Addresses.format(offer.peer().remoteAddress());
        if (directory == null) {
            refuse(offer, what, "the server was started without --dir", terminal);
        } else if (maxFileBytes != null && offer.size() > maxFileBytes) {
            refuse(
                    offer,
                    what,
                    "too large: " + offer.size() + " bytes is above the limit of " + maxFileBytes,
                    terminal);
        } else {
            (overwrite ? offer.replacingExisting() : offer).saveIn(directory, new Log(what, terminal));
        }
    }

    private static void refuse(FileOffer<Connection> offer, String what, String reason, Terminal terminal) {
        offer.refuse(reason);
        terminal.warn("did not store " + what + ": " + reason);
    }

    private record Log(String what, Terminal terminal) implements TransferListener {
        @Override
        public void onCompleted(Transfer transfer) {
            boolean had = transfer.size() > 0 && transfer.skippedBytes() == transfer.size();
            terminal.println((had ? "already had " : "stored ") + what);
        }

        @Override
        public void onAborted(Transfer transfer, AbortReason reason) {
            terminal.warn("did not store " + what + ": " + reason);
        }
    }
}
