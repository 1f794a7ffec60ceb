package io.tickwire.internal.transfer.receive;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.common.TransferPacketWriter;
import io.tickwire.internal.transfer.file.DiskShare;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.PayloadOffer;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;

/** The transfers from one peer: sorts each packet into new, current or ended. */
public final class PeerReceiver<P> {
    /**
     * A peer could fill the heap by trying every type, so beyond this many only types with a receiver are remembered.
     */
    private static final int FREE_HISTORIES = 4;

    public final IncomingFiles<P> files;

    private final TransferContext context;
    private final TransferLink link;
    private final P peer;
    private final OfferReceivers<P> receivers;
    private final Int2ObjectHashMap<TypeHistory> histories = new Int2ObjectHashMap<>();
    private final List<IncomingTransfer> running = new ArrayList<>();
    private final DiskShare share = new DiskShare();
    private long heardNs;

    public PeerReceiver(TransferContext context, TransferLink link, P peer, OfferReceivers<P> receivers) {
        this.context = context;
        this.link = link;
        this.peer = peer;
        this.receivers = receivers;
        files = new IncomingFiles<>(context, link, share, peer, receivers);
    }

    public int count() {
        return running.size() + files.count();
    }

    public void onSegment(SegmentFlyweight segment) {
        onHeard();
        int type = segment.type();
        if (type >= MultipartFlyweight.FIRST_PART_TYPE) {
            files.onPart(segment);
            return;
        }
        if (type >= MultipartFlyweight.APPLICATION_TYPES) {
            context.counters.increment(Count.TRANSFER_PACKETS_MALFORMED);
            return;
        }
        TypeHistory history = history(type);
        int id = segment.id();
        if (history.isNew(id)) {
            if (history.openOffers > 0) {
                context.counters.increment(Count.TRANSFER_SEGMENTS_DROPPED);
            } else {
                begin(history, segment);
            }
        } else if (history.current != null && history.current.id == id) {
            history.current.onSegment(segment);
        } else {
            history.answerLate(id, false);
        }
    }

    /** Notes that the sender is alive. That holds for all its transfers, since each may wait behind the others. */
    public void onHeard() {
        heardNs = context.nowNs;
    }

    /** Takes the sender's abort, which may have overtaken every other packet of its transfer. */
    public void onAbort(AbortFlyweight abort) {
        if (abort.has(AbortFlyweight.CONFIRMATION)) {
            return;
        }
        if (abort.type() == MultipartFlyweight.FILE_TYPE) {
            files.onAbort(abort.id(), TransferPacketWriter.reasonOf(abort));
            return;
        }
        TypeHistory history = history(abort.type());
        int id = abort.id();
        if (history.isNew(id)) {
            history.advanceTo(id);
            history.end(id, TransferPacketWriter.reasonOf(abort));
        } else if (history.current != null && history.current.id == id) {
            history.current.end(TransferPacketWriter.reasonOf(abort));
        } else {
            history.answerLate(id, true);
        }
    }

    public void tick() {
        AbortReason silence = count() == 0 ? null : context.silence(heardNs);
        if (silence != null) {
            endAll(silence);
        }
        files.tick();
        for (int i = running.size() - 1; i >= 0; i--) {
            IncomingTransfer transfer = running.get(i);
            transfer.tick();
            if (transfer.handle.isDone()) {
                running.remove(i);
            }
        }
    }

    public void endAll(AbortReason reason) {
        running.forEach(transfer -> transfer.end(reason));
        running.clear();
        files.endAll(reason);
    }

    /** Lets a new payload take its type's place, and offers it unless it must be refused. */
    private void begin(TypeHistory history, SegmentFlyweight first) {
        history.advanceTo(first.id());
        OfferReceivers.Registration<PayloadOffer<P>> entry = receivers.payloads.get(history.type);
        if (!history.admit(first.id(), first.totalBytes(), entry)) {
            return;
        }
        var transfer = new IncomingPayload(history, first.id(), first.totalBytes());
        var offer = new PendingPayloadOffer<>(peer, transfer);
        histories.put(history.type, history); // It may not be stored yet, if the type had no receiver before.
        history.current = transfer;
        running.removeIf(other -> other.handle.isDone());
        running.add(transfer);
        link.post(offer.callback(() -> requireNonNull(entry).receiver().accept(offer)));
        transfer.onSegment(first);
    }

    private TypeHistory history(int type) {
        TypeHistory history = histories.get(type);
        if (history == null) {
            history = new TypeHistory(context, link, share, type);
            if (histories.size() < FREE_HISTORIES || receivers.has(type)) {
                histories.put(type, history);
            }
        }
        return history;
    }
}
