package io.tickwire.internal.unconnected;

import static io.tickwire.codec.chunked.ChunkedPacket.HEADER_BYTES;
import static io.tickwire.codec.chunked.ChunkedPacket.ID_COUNT;

import io.tickwire.internal.support.Time;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;

/**
 * Chooses the ids of outgoing messages. A server that restarts on its port does not know which ids its receivers still
 * hold, and they would confirm a message with such an id without delivering it. So for its first minute a server uses
 * only ids that are known to be free:
 *
 * <ul>
 *   <li>Clock ids, which cost no round trip. Each 16 ms of wall time has one, so an earlier process cannot have used
 *       those since the start. TCP's initial sequence numbers work this way.
 *   <li>For a backlog, probed ids: it asks for confirmation of an unused id, and hears that nothing has arrived.
 * </ul>
 */
final class MessageIds {
    static final int NONE = -1;

    private static final int TICK_MILLIS = 16;

    /** They repeat after 65 s, by when every receiver has released them. */
    private static final int CLOCK_IDS = 4096;

    /** A burst may use the ticks of the last second. */
    private static final int MAX_LATE_TICKS = 64;

    /** A backlog of this size gets clock ids about as soon as probed ones, so it is not worth probing. */
    private static final int UNPROBED_BACKLOG = 2;

    private static final int MAX_PROBES = 512;
    private static final int MAX_SKIPPED_IDS = 1024;

    private final LongPredicate inUse;
    private final LongSupplier wallMillis;
    private final boolean hasFixedPort;
    private final int sequentialIds;
    private final long firstTick;
    private final long probeUntilNs;

    /** {@code inUse} tells whether this process is sending or holding an address's key with an id. */
    MessageIds(boolean hasFixedPort, LongSupplier wallMillis, long nowNs, LongPredicate inUse) {
        this.hasFixedPort = hasFixedPort;
        this.wallMillis = wallMillis;
        this.inUse = inUse;
        sequentialIds = hasFixedPort ? ID_COUNT - CLOCK_IDS : ID_COUNT;
        firstTick = nextTick();
        probeUntilNs = hasFixedPort ? nowNs + HeldIds.AT_SENDER_NS : Long.MIN_VALUE;
    }

    /** Returns a free id, or {@link #NONE} until the next tick or the answer to a probe. */
    int take(AddressState peer, long nowNs) {
        int id = nowNs < probeUntilNs ? takeProbed(peer) : takeSequential(peer);
        return id == NONE && hasFixedPort ? takeFromClock(peer) : id;
    }

    long nextTickInNs() {
        return (Math.floorMod(-wallMillis.getAsLong(), TICK_MILLIS) + 1) * Time.MILLISECOND_NS;
    }

    /** Probes an id for each waiting message, unless earlier probes may still be answered. */
    void probe(AddressState peer, boolean mustPay, ChunkedPacketWriter writer, long nowNs, long timeoutNs) {
        if (nowNs >= probeUntilNs
                || peer.waiting.size() <= UNPROBED_BACKLOG
                || (peer.unansweredProbes > 0 && nowNs - peer.probedNs < timeoutNs)) {
            return;
        }
        peer.probedNs = nowNs;
        peer.unansweredProbes = 0;
        while (peer.unansweredProbes < Math.min(peer.waiting.size(), MAX_PROBES) && peer.pace.tokens() > 0) {
            int id = takeSequential(peer);
            if (id == NONE || (mustPay && !peer.credit.trySpend(HEADER_BYTES, 0))) {
                return;
            }
            writer.pleaseConfirm(id);
            peer.pace.take(HEADER_BYTES);
            peer.unansweredProbes++;
        }
    }

    /** Takes a receiver's report that it has nothing with this id, and tells whether that answers a probe. */
    boolean onNothingArrived(AddressState peer, int id) {
        boolean wasProbed = peer.unansweredProbes > 0
                && id < sequentialIds
                && Math.floorMod(peer.lastId - id, sequentialIds) < 4 * MAX_PROBES
                && !inUse.test(peer.key | id);
        if (wasProbed && peer.probedIds.size() < MAX_PROBES) {
            peer.unansweredProbes--;
            peer.probedIds.add(id);
        }
        return wasProbed;
    }

    private int takeProbed(AddressState peer) {
        while (peer.probedIds.size() > 0) {
            int id = (int) peer.probedIds.removeFirst();
            if (!inUse.test(peer.key | id)) { // An answer can arrive twice.
                return id;
            }
        }
        return NONE;
    }

    private int takeSequential(AddressState peer) {
        for (int i = 0; i < MAX_SKIPPED_IDS; i++) {
            peer.lastId = (peer.lastId + 1) % sequentialIds;
            if (!inUse.test(peer.key | peer.lastId)) {
                return peer.lastId;
            }
        }
        return NONE;
    }

    private int takeFromClock(AddressState peer) {
        long end = nextTick();
        long oldest = end < firstTick ? end - 1 : Math.max(firstTick, end - MAX_LATE_TICKS); // The clock can go back.
        for (long tick = Math.max(oldest, Math.min(peer.nextTick, end)); tick < end; tick++) {
            peer.nextTick = tick + 1;
            int id = sequentialIds + Math.floorMod(tick, CLOCK_IDS);
            if (!inUse.test(peer.key | id)) {
                return id;
            }
        }
        return NONE;
    }

    /** Returns the first tick that did not begin before this millisecond. */
    private long nextTick() {
        return Math.floorDiv(wallMillis.getAsLong() - 1, TICK_MILLIS) + 1;
    }
}
