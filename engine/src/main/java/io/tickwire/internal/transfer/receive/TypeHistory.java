package io.tickwire.internal.transfer.receive;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.file.DiskShare;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.AbortReason.Cause;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A peer's current incoming transfer of one type, and the memory of how the last few ended, to answer late packets. */
final class TypeHistory {
    private static final int MAX_ENDINGS = 8;

    /** Completed if it has no reason. */
    private record Ending(int id, @Nullable AbortReason reason) {}

    final TransferContext context;
    final TransferLink link;
    final DiskShare share;
    final int type;

    /** The running payload. Files are kept by {@link IncomingFiles}. */
    @Nullable
    IncomingTransfer current;

    /** The offers that wait for the application. They are limited, or a peer could queue any number. */
    int openOffers;

    private final ArrayDeque<Ending> endings = new ArrayDeque<>(1);
    private int latestId;
    private long forgetNs;
    private int repeatedId;
    private long repeatAfterNs;

    TypeHistory(TransferContext context, TransferLink link, DiskShare share, int type) {
        this.share = share;
        this.context = context;
        this.link = link;
        this.type = type;
    }

    /** Tells whether an id is above all that are remembered. Ids may wrap. */
    boolean isNew(int id) {
        return (current == null && forgetIfStale()) || isAboveLatest(id);
    }

    boolean isAboveLatest(int id) {
        return id - latestId > 0;
    }

    /** Forgets the endings if no packet of theirs can still come, and tells whether it did. */
    boolean forgetIfStale() {
        boolean stale = context.nowNs >= forgetNs;
        if (stale) {
            endings.clear();
        }
        return stale;
    }

    boolean hasEnded(int id) {
        return endings.stream().anyMatch(ending -> ending.id() == id);
    }

    /** Tells whether the application should be asked about a new transfer, and otherwise refuses it. */
    boolean admit(int id, long size, OfferReceivers.@Nullable Registration<?> entry) {
        AbortReason refusal;
        if (link.isShut()) {
            refusal = TransferContext.local(Cause.REFUSED, "the connection is closing");
        } else if (entry == null) {
            String what = type == MultipartFlyweight.FILE_TYPE ? "files" : "type " + type;
            refusal = TransferContext.local(Cause.UNSUPPORTED, "no receiver for " + what);
        } else if (size > entry.maxBytes()) {
            refusal = TransferContext.local(Cause.TOO_LARGE, size + " bytes is above the limit of " + entry.maxBytes());
        } else if (context.incomingCount >= context.maxIncoming) {
            refusal = TransferContext.local(Cause.BUSY, "already receiving " + context.maxIncoming + " transfers");
        } else {
            return true;
        }
        context.counters.increment(Count.TRANSFERS_ABORTED);
        end(id, refusal);
        return false;
    }

    /** Makes way for a new id, which ends the transfer before it. */
    void advanceTo(int id) {
        if (current != null) {
            current.end(TransferContext.local(Cause.SUPERSEDED, ""));
        }
        latestId = id;
    }

    /** Remembers how a transfer ended, and tells its sender. */
    void end(int id, @Nullable AbortReason reason) {
        current = null;
        if (endings.size() == (type == MultipartFlyweight.FILE_TYPE ? IncomingFiles.MAX_KEPT : MAX_ENDINGS)) {
            endings.remove();
        }
        // The text of a peer's abort is not kept: the peer knows it, and could fill the heap with it.
        AbortReason kept = reason != null && reason.byPeer() ? new AbortReason(reason.cause(), "", true) : reason;
        endings.add(new Ending(id, kept));
        tell(id, kept, kept != null && kept.byPeer());
    }

    /** Answers a packet of a transfer that has ended. A burst of late segments gets one answer. */
    void answerLate(int id, boolean toAbort) {
        if (!toAbort && id == repeatedId && context.nowNs < repeatAfterNs) {
            return;
        }
        repeatedId = id;
        repeatAfterNs = context.nowNs + SegmentReceiver.ACK_DELAY_NS;
        for (Ending ending : endings) {
            if (ending.id() == id) {
                tell(id, ending.reason(), toAbort);
                return;
            }
        }
        tell(id, TransferContext.local(Cause.SUPERSEDED, ""), toAbort);
    }

    /** Answers a late part with how its file ended. That is the file with the nearest id below. */
    void answerLatePart(int partId) {
        int distance = Integer.MAX_VALUE;
        for (Ending ending : endings) {
            if (partId - ending.id() > 0) {
                distance = Math.min(distance, partId - ending.id());
            }
        }
        if (distance != Integer.MAX_VALUE) {
            answerLate(partId - distance, false);
        }
    }

    private void tell(int id, @Nullable AbortReason reason, boolean confirms) {
        // A sender repeats itself for at most one give-up timeout; the second is for packets that are held up.
        forgetNs = context.nowNs + 2 * context.giveUpNs;
        if (reason == null) {
            context.packets.acknowledgeFully(link, type, id);
        } else {
            int flags = AbortFlyweight.FROM_RECEIVER | (confirms ? AbortFlyweight.CONFIRMATION : 0);
            context.packets.abort(link, type, id, flags, reason);
        }
    }
}
