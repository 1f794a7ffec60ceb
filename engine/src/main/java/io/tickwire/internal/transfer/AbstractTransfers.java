package io.tickwire.internal.transfer;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.service.Callback;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.transfer.common.TransferHandle;
import io.tickwire.internal.transfer.file.SegmentSource;
import io.tickwire.internal.transfer.receive.OfferReceivers;
import io.tickwire.internal.transfer.send.OutgoingFile;
import io.tickwire.internal.transfer.send.OutgoingPayload;
import io.tickwire.internal.transfer.send.OutgoingTransfer;
import io.tickwire.internal.transfer.send.PeerSender;
import io.tickwire.transfer.FileOffer;
import io.tickwire.transfer.PayloadOffer;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** The application's side of the engine: checks arguments on the caller's thread and passes the work on as commands. */
abstract class AbstractTransfers<P> implements Transfers<P> {
    abstract TransferEngine<P> engine();

    /** Throws if transfers with a peer cannot work. */
    abstract void check(P peer);

    /** Queues a callback about a peer, as its {@link TransferLink#post} does. Any thread may call. */
    abstract void post(P peer, Callback callback);

    @Override
    public final Transfer send(P peer, int type, DirectBuffer payload, TransferListener listener) {
        Require.between("type", type, 0, MAX_TYPE);
        // A view of its own, since the caller may wrap its buffer object around other bytes.
        SegmentSource source = SegmentSource.of(new UnsafeBuffer(payload));
        TransferHandle handle = newHandle(peer, payload.capacity(), listener);
        return start(peer, handle, sender -> new OutgoingPayload(sender.budget, type, source, handle));
    }

    @Override
    public final Transfer send(P peer, int type, SharedFile payload, TransferListener listener) {
        Require.between("type", type, 0, MAX_TYPE);
        TransferHandle handle = newHandle(peer, payload.size(), listener);
        return start(
                peer, handle, sender -> new OutgoingPayload(sender.budget, type, sourceOf(payload, false), handle));
    }

    @Override
    public final Transfer sendFile(P peer, SharedFile file, TransferListener listener) {
        TransferHandle handle = newHandle(peer, file.size(), listener);
        return start(peer, handle, sender -> new OutgoingFile(sender, file, sourceOf(file, true), handle));
    }

    @Override
    public final void receive(int type, int maxBytes, Consumer<PayloadOffer<P>> receiver) {
        Require.between("type", type, 0, MAX_TYPE);
        engine().receivers.payloads.set(type, entry(maxBytes, receiver));
    }

    @Override
    public final void receiveFiles(long maxBytes, Consumer<FileOffer<P>> receiver) {
        engine().receivers.files = entry(maxBytes, receiver);
    }

    private static <O> OfferReceivers.Registration<O> entry(long maxBytes, Consumer<O> receiver) {
        Require.between("maxBytes", maxBytes, 0, Long.MAX_VALUE);
        return new OfferReceivers.Registration<>(maxBytes, requireNonNull(receiver, "receiver"));
    }

    private TransferHandle newHandle(P peer, long size, TransferListener listener) {
        return new TransferHandle(engine().context, size, false, callback -> post(peer, callback)).listen(listener);
    }

    private SegmentSource sourceOf(SharedFile file, boolean hashed) {
        return engine().context.disk.source(file, hashed);
    }

    private Transfer start(P peer, TransferHandle handle, Function<PeerSender, OutgoingTransfer> maker) {
        check(peer);
        boolean willRun = engine().context.commands.submit(() -> {
            PeerSender sender = engine().peer(peer).sender;
            sender.add(maker.apply(sender));
        });
        if (!willRun) {
            handle.end(TransferEngine.CLOSED);
        }
        return handle;
    }
}
