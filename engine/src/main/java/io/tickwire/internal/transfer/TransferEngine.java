package io.tickwire.internal.transfer;

import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.receive.OfferReceivers;
import io.tickwire.transfer.AbortReason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.agrona.DirectBuffer;

/** The protocol with all peers, which take turns to send. One thread at a time runs it. */
final class TransferEngine<P> {
    static final AbortReason CLOSED = TransferContext.local(AbortReason.Cause.DISCONNECTED, "closed");

    private static final long REST_NS = 50 * Time.MICROSECOND_NS;
    private static final int TRANSFERS_PER_REST = 100;

    /** The most that one peer sends before the next has a turn, unless ticks are far apart. */
    private static final int TURN_BYTES = 1 << 15;

    private static final long TURN_NS = 250 * Time.MICROSECOND_NS;

    final TransferContext context;
    final OfferReceivers<P> receivers = new OfferReceivers<>();

    private final Function<P, TransferLink> links;
    private final RandomGenerator random;
    private final PacketDispatcher dispatcher;
    private final Map<P, TransferPeer<P>> peers = new HashMap<>();

    /** The peers with unfinished transfers, so that a tick costs nothing for the others. */
    private final List<TransferPeer<P>> busy = new ArrayList<>();

    private int nextTurn;
    private int runningCount;
    private long visitCount;

    TransferEngine(TransferContext context, Function<P, TransferLink> links, RandomGenerator random) {
        this.context = context;
        this.links = links;
        this.random = random;
        this.dispatcher = new PacketDispatcher(context);
    }

    /** Returns a peer's state, and has the next tick look at it. */
    TransferPeer<P> peer(P key) {
        TransferPeer<P> peer = peers.get(key);
        if (peer == null) {
            // The first id is random, so a restarted sender does not get answers that were meant for its previous run.
            peer = new TransferPeer<>(context, key, links.apply(key), receivers, random.nextInt());
            peers.put(key, peer);
        }
        if (!peer.listed) {
            peer.listed = true;
            busy.add(peer);
        }
        return peer;
    }

    /** Takes a packet. A tick must follow. */
    void onPacket(P key, DirectBuffer buffer, int offset, int length) {
        TransferPeer<P> peer = peer(key);
        peer.heard = true;
        dispatcher.onPacket(peer, buffer, offset, length);
    }

    /** Runs commands and timers, gives each peer one turn, and returns the work done. */
    int tick() {
        context.nextTickNs = Time.NEVER;
        // Read the flag before running commands. An aborted file is then certain to be in its queue when we look for
        // it.
        boolean cancelled = context.cancelled.get() && context.cancelled.getAndSet(false);
        int work = context.runCommands();
        runningCount = 0;
        for (int i = busy.size() - 1; i >= 0; i--) {
            TransferPeer<P> peer = busy.get(i);
            // No event reports the close of a link that never carried a packet.
            if (!peer.heard && peer.link.isUnused() && peer.link.isShut()) {
                disconnect(peer.key, TransferContext.local(AbortReason.Cause.DISCONNECTED, "the connection is closed"));
            }
            if (cancelled) {
                peer.sender.files.dropCancelled();
            }
            peer.receiver.tick();
            peer.sender.tick();
            runningCount += peer.sender.count() + peer.receiver.count();
            if (peer.isIdle()) {
                peer.link.onIdle();
                peer.listed = false;
                busy.remove(i);
                if (!peer.heard && peer.link.isUnused()) {
                    peers.remove(peer.key, peer);
                }
            }
        }
        visitCount += runningCount;
        work += takeTurns();
        context.disk.flush();
        return work;
    }

    /**
     * Returns how long to leave between ticks. A tick visits every running transfer, so one for each packet would make
     * the cost grow with the square of their number.
     */
    long restNs() {
        return Math.max(runningCount, busy.size()) / TRANSFERS_PER_REST * REST_NS;
    }

    /** Returns how often a tick has looked at a running transfer, which is what ticks cost. */
    long visitCount() {
        return visitCount;
    }

    int peerCount() {
        return peers.size();
    }

    void disconnect(P key, AbortReason reason) {
        TransferPeer<P> peer = peers.remove(key);
        if (peer != null) {
            peer.end(reason);
        }
    }

    void close() {
        context.commands.shut();
        context.runCommands();
        busy.forEach(peer -> peer.end(CLOSED));
        busy.clear();
        peers.clear();
        context.disk.close();
    }

    /** Goes on after the peer that sent last, so that a cap on bandwidth is shared evenly. */
    private int takeTurns() {
        int count = busy.size();
        int first = nextTurn;
        long turnBytes = TURN_BYTES * Math.max(1, restNs() / TURN_NS);
        int sent = 0;
        for (int i = 0; i < count; i++) {
            int segments = busy.get((first + i) % count).sender.send(turnBytes);
            if (segments > 0) {
                nextTurn = (first + i + 1) % count;
            }
            sent += segments;
        }
        return sent;
    }
}
