package io.tickwire.internal.transfer.receive;

import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.file.Download;
import io.tickwire.internal.transfer.file.FileNames;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.FileOffer;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import java.nio.file.Path;

/** The offer of a file. */
final class PendingFileOffer<P> extends PendingOffer<P> implements FileOffer<P> {
    private final String name;
    private final String sha256;
    private boolean replace;

    PendingFileOffer(P peer, IncomingFile transfer, String name, String sha256) {
        super(peer, transfer);
        this.name = name;
        this.sha256 = sha256;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String sha256() {
        return sha256;
    }

    @Override
    public FileOffer<P> replacingExisting() {
        replace = true;
        return this;
    }

    @Override
    public Transfer saveIn(Path directory, TransferListener listener) {
        Path target = FileNames.resolve(directory, name);
        if (target == null) {
            var reason =
                    TransferContext.local(AbortReason.Cause.BAD_NAME, "not a plain file name on the receiver's system");
            return accept(listener, () -> transfer.end(reason));
        }
        return save(target, true, listener);
    }

    @Override
    public Transfer saveAs(Path target, TransferListener listener) {
        return save(target, false, listener);
    }

    private Transfer save(Path target, boolean namedByPeer, TransferListener listener) {
        var wanted = new Download(target, size(), sha256, replace, namedByPeer);
        return accept(listener, () -> transfer.accept(transfer.context.disk.sink(wanted, transfer.history.share)));
    }

    @Override
    public void alreadyHave() {
        answer(() -> transfer.end(null));
    }
}
