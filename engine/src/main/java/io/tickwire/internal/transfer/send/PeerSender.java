package io.tickwire.internal.transfer.send;

import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.transfer.AbortReason;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The transfers to one peer: its files, and one payload of each type at a time. A payload starts only when the one that
 * it supersedes has ended, so that both ends agree on how that one ended.
 */
public final class PeerSender {
    private static final long OPEN_POLL_NS = 5 * Time.MILLISECOND_NS;
    private static final int HEARTBEATS_PER_GIVE_UP = 8;

    public final PeerSendBudget budget;
    public final OutgoingFiles files;

    private final List<OutgoingTransfer> running = new ArrayList<>();
    private final List<OutgoingTransfer> waiting = new ArrayList<>();

    private int nextId;
    private int nextTurn;
    private long heartbeatNs;

    public PeerSender(TransferContext context, TransferLink link, int firstId) {
        budget = new PeerSendBudget(context, link);
        files = new OutgoingFiles(firstId);
        nextId = firstId;
    }

    public boolean isIdle() {
        return count() == 0 && waiting.isEmpty() && !files.hasWaiting();
    }

    public int count() {
        return running.size() + files.startedCount();
    }

    public void add(OutgoingTransfer transfer) {
        if (transfer instanceof OutgoingFile file) {
            files.add(file);
            return;
        }
        AbortReason superseded = TransferContext.local(AbortReason.Cause.SUPERSEDED, "");
        for (List<OutgoingTransfer> transfers : List.of(running, waiting)) {
            OutgoingTransfer before = find(transfers, transfer.type);
            if (before != null) {
                before.abort(superseded);
            }
        }
        waiting.add(transfer);
    }

    /** Returns the unfinished transfer that a packet belongs to. */
    public @Nullable OutgoingTransfer running(int type, int id) {
        return type < MultipartFlyweight.APPLICATION_TYPES ? find(running, type) : files.find(id);
    }

    public void tick() {
        tickAll(waiting);
        tickAll(running);
        files.tick();
        sendHeartbeat();
        if (waiting.isEmpty() && !files.hasWaiting()) {
            return;
        }
        if (budget.link.isOpen()) {
            startWaiting();
        } else {
            budget.context.tickBy(budget.context.nowNs + OPEN_POLL_NS);
        }
    }

    /**
     * Gives the peer one turn, and returns the number of segments sent. Its payloads take it in rotation, and its files
     * together count as one more.
     */
    public int send(long maxBytes) {
        if (count() == 0) {
            return 0;
        }
        budget.beginTurn(maxBytes);
        int places = running.size() + 1;
        int sent = 0;
        int first = nextTurn;
        for (int i = 0; i < places && !budget.isTurnOver(); i++) {
            int place = (first + i) % places;
            int segments = place < running.size() ? running.get(place).takeTurn() : files.takeTurn();
            if (segments > 0 && sent == 0) {
                nextTurn = (place + 1) % places;
            }
            sent += segments;
        }
        return sent;
    }

    public void abandonAll(AbortReason reason) {
        running.forEach(transfer -> transfer.abandon(reason));
        running.clear();
        waiting.forEach(transfer -> transfer.abandon(reason));
        waiting.clear();
        files.abandonStarted(reason);
        files.abandonWaiting(reason);
    }

    /** Ends the running transfers, because the peer has answered that it takes none. */
    public void onUnsupported() {
        var reason = new AbortReason(AbortReason.Cause.UNSUPPORTED, "the peer has not set up transfers", true);
        running.forEach(transfer -> transfer.abandon(reason));
        files.abandonStarted(reason);
    }

    /** Tells the receiver now and then that this end is alive, since segments may wait any time for their turn. */
    private void sendHeartbeat() {
        TransferContext context = budget.context;
        if (count() == 0) {
            heartbeatNs = context.nowNs;
        } else if (context.isDue(heartbeatNs + context.giveUpNs / HEARTBEATS_PER_GIVE_UP)) {
            heartbeatNs = context.nowNs;
            context.packets.heartbeat(budget.link);
            context.tickBy(context.nowNs);
        }
    }

    private void startWaiting() {
        for (int i = 0; i < waiting.size(); ) {
            if (find(running, waiting.get(i).type) == null) {
                OutgoingTransfer transfer = waiting.remove(i);
                running.add(transfer);
                nextId += transfer.start(nextId);
            } else {
                i++;
            }
        }
        files.startWaiting();
    }

    private static void tickAll(List<OutgoingTransfer> transfers) {
        for (int i = transfers.size() - 1; i >= 0; i--) {
            OutgoingTransfer transfer = transfers.get(i);
            transfer.tick();
            if (transfer.handle.isDone()) {
                transfers.remove(i);
            }
        }
    }

    private static @Nullable OutgoingTransfer find(List<OutgoingTransfer> transfers, int type) {
        for (int i = 0; i < transfers.size(); i++) {
            OutgoingTransfer transfer = transfers.get(i);
            if (transfer.type == type && !transfer.handle.isDone()) {
                return transfer;
            }
        }
        return null;
    }
}
