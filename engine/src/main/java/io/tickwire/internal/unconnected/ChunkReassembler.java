package io.tickwire.internal.unconnected;

import static io.tickwire.codec.chunked.ChunkedPacket.HEADER_BYTES;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.send.Payloads;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.IntrusiveList;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.unconnected.HeldIds.State;
import io.tickwire.unconnected.Unconnected;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half: puts chunks together, asks for those missing, and confirms a message once it has been handled. An
 * unfinished message can be dropped to make room, since its sender still has every chunk.
 *
 * <p>A sender that has restarted can reuse an id that is still held here. So chunks with the id of a delivered message
 * are put together again, and the result is a duplicate only if its digest is the same.
 */
final class ChunkReassembler {
    static final int BLOCK_BYTES = 512;
    private static final int ADDRESS_SHARE = 4;

    /** No sender restarts this fast, so chunks that follow their message's end so closely are duplicates. */
    private static final long DUPLICATES_ONLY_NS = 100 * Time.MILLISECOND_NS;

    private final Long2ObjectHashMap<InboundMessage> partials = new Long2ObjectHashMap<>();
    private final IntrusiveList<InboundMessage> byAge = new IntrusiveList<>();
    private final HeldIds held = new HeldIds(HeldIds.AT_RECEIVER_NS, key -> {});
    private final ChunkedPacketWriter writer;
    private final Consumer<InboundMessage> onWhole;
    private final LoadShedder shedder;
    private final BlockPool pool;

    private final ObjectPool<InboundMessage> spares;
    private final int capacity;
    private final int maxIds;
    private final long timeoutNs;
    private final Counters counters;

    /** Keeps one datagram from drawing the same confirmation twice. */
    private long justConfirmedKey;

    ChunkReassembler(
            Settings settings,
            Counters counters,
            BlockPool pool,
            long seed,
            ChunkedPacketWriter writer,
            Consumer<InboundMessage> onWhole) {
        this.writer = writer;
        this.onWhole = onWhole;
        this.pool = pool;

        capacity = pool.freeBlocks();
        spares = new ObjectPool<>(capacity, InboundMessage::new);
        maxIds = settings.get(Unconnected.MAX_IDS);
        shedder = new LoadShedder(maxIds, HeldIds.AT_RECEIVER_NS + Time.SECOND_NS, seed);
        timeoutNs = settings.nanos(Unconnected.TIMEOUT);
        this.counters = counters;
    }

    /** Returns the most messages that can exist at once. */
    int capacity() {
        return capacity;
    }

    void beginDatagram() {
        justConfirmedKey = -1;
    }

    void onChunk(AddressState peer, DirectBuffer buffer, int offset, boolean padded, long nowNs) {
        int id = ChunkedPacket.id(buffer, offset);
        int number = ChunkedPacket.numerator(buffer, offset);
        int count = ChunkedPacket.denominator(buffer, offset);
        int bytes = ChunkedPacket.payloadBytes(buffer, offset);
        long key = peer.key | id;
        InboundMessage message = partials.get(key);
        if (message != null && message.chunkCount != count) {
            counters.increment(Count.UNCONNECTED_CONFLICTS);
            return;
        }
        if (message == null ? isStray(key, nowNs) : !message.missing.get(number)) {
            counters.increment(Count.UNCONNECTED_STRAYS);
            return;
        }
        int blocks = AmplificationLimit.chunkCount(bytes, BLOCK_BYTES);
        boolean admitted = (message != null || shedder.admits(nowNs)) && makeRoom(peer, message, blocks);
        Block chain = admitted ? Payloads.takeChain(pool, blocks) : null;
        if (chain == null) {
            counters.increment(Count.UNCONNECTED_NO_ROOM);
            return;
        }
        message = message == null ? begin(peer, key, count, nowNs) : message;
        message.add(number, buffer, offset + HEADER_BYTES, bytes, chain);
        message.padded |= padded;
        peer.loopGuard.onChunk(message);
        counters.get(Count.UNCONNECTED_INBOUND_BYTES).lazySet(pool.bytesInUse());
        if (message.missing.isEmpty()) {
            complete(message, nowNs);
        }
    }

    private boolean isStray(long key, long nowNs) {
        State state = held.state(key);
        return state == State.FAILED || (state != State.FREE && held.ageNs(key, nowNs) < DUPLICATES_ONLY_NS);
    }

    private void complete(InboundMessage message, long nowNs) {
        unlink(message);
        if (message.reusesId) {
            long digest = HeldIds.shorten(message.digest);
            if (digest == message.earlierDigest || held.isHeld(TableKeys.ofReplaced(message.key, digest))) {
                counters.increment(Count.UNCONNECTED_STRAYS);
                release(message);
                return;
            }
            hold(TableKeys.ofReplaced(message.key, message.earlierDigest), State.DELIVERED, 0, nowNs);
        }
        hold(message.key, State.AWAITING_HANDLER, message.digest, nowNs);
        AddressState peer = message.peer();
        // Set aside now, or a reply could spend all the credit.
        message.confirmationPaid = peer.credit.trySpend(HEADER_BYTES, 0);
        peer.loopGuard.onWhole(message);
        onWhole.accept(message);
    }

    private void hold(long key, State state, long digest, long nowNs) {
        held.hold(key, state, digest, nowNs);
        shedder.take(nowNs);
    }

    /** Frees a message that was handled, and confirms it unless its id has been released or reused meanwhile. */
    void onHandled(InboundMessage message) {
        if (held.state(message.key) == State.AWAITING_HANDLER
                && held.digest(message.key) == HeldIds.shorten(message.digest)) {
            held.markDelivered(message.key);
            if (message.confirmationPaid) {
                writer.confirmation(message.id());
                justConfirmedKey = message.key;
            }
        }
        release(message);
    }

    void onPleaseConfirm(AddressState peer, int id, long nowNs) {
        long key = peer.key | id;
        InboundMessage message = partials.get(key);
        if (message != null) {
            int number = message.missing.nextSetBit(1);
            while (number > 0 && request(peer, id, number, message.chunkCount, nowNs)) {
                number = message.missing.nextSetBit(number + 1);
            }
        } else if (!held.isHeld(key)) {
            if (shedder.admits(nowNs)) { // Under overload, a resend would mostly be dropped again.
                request(peer, id, 0, 0, nowNs);
            }
        } else if (held.state(key) == State.FAILED) {
            counters.increment(Count.UNCONNECTED_STRAYS);
        } else if (held.state(key) == State.DELIVERED
                && key != justConfirmedKey
                && peer.credit.trySpend(HEADER_BYTES, 0)) {
            writer.confirmation(id);
            justConfirmedKey = key;
        }
    }

    int expire(long nowNs, int budget) {
        int count = 0;
        for (InboundMessage oldest = byAge.first();
                oldest != null && oldest.deadlineNs <= nowNs && count < budget;
                oldest = byAge.first()) {
            if (!oldest.reusesId) {
                hold(oldest.key, State.FAILED, 0, nowNs);
            }
            abandon(oldest);
            count++;
        }
        return count + held.release(nowNs, budget);
    }

    long nextExpiryNs() {
        InboundMessage oldest = byAge.first();
        return Math.min(oldest == null ? Time.NEVER : oldest.deadlineNs, held.nextReleaseNs());
    }

    void forget(AddressState peer) {
        for (InboundMessage message = peer.partials.first(); message != null; message = peer.partials.first()) {
            abandon(message);
        }
    }

    /** Frees a message that has left the tables. */
    void release(InboundMessage message) {
        message.releaseBlocks();
        counters.get(Count.UNCONNECTED_INBOUND_BYTES).lazySet(pool.bytesInUse());
        spares.give(message);
    }

    private InboundMessage begin(AddressState peer, long key, int chunkCount, long nowNs) {
        InboundMessage message = spares.take();
        message.begin(peer, key, chunkCount, nowNs + timeoutNs);
        message.reusesId = held.isHeld(key);
        message.earlierDigest = held.digest(key);
        partials.put(key, message);
        byAge.add(message.byAge);
        peer.partials.add(message.ofPeer);
        return message;
    }

    /**
     * Unfinished messages could fill the memory for good. So an address at its limit loses its newest, which lets an
     * older one finish, and a full pool loses the oldest of all, which is the most likely to have been abandoned.
     */
    private boolean makeRoom(AddressState peer, @Nullable InboundMessage message, int blocks) {
        while (peer.inboundBlocks + blocks > capacity / ADDRESS_SHARE) {
            if (message == null || !abandonUnless(peer.partials.last(), message)) {
                return false;
            }
        }
        while (pool.freeBlocks() < blocks || (message == null && partials.size() + held.size() >= maxIds)) {
            if (!abandonUnless(byAge.first(), message)) {
                return false;
            }
        }
        return true;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean abandonUnless(@Nullable InboundMessage victim, @Nullable InboundMessage spared) {
        if (victim == null || victim == spared) {
            return false;
        }
        abandon(victim);
        return true;
    }

    private void abandon(InboundMessage message) {
        counters.increment(message.reusesId ? Count.UNCONNECTED_STRAYS : Count.UNCONNECTED_PARTIALS_ABANDONED);
        unlink(message);
        release(message);
    }

    private void unlink(InboundMessage message) {
        partials.remove(message.key);
        message.byAge.unlink();
        message.ofPeer.unlink();
    }

    /** Asks for one chunk, or for all if its number is 0. If a reply is expected, padding pays for the resend. */
    private boolean request(AddressState peer, int id, int number, int count, long nowNs) {
        boolean padded = nowNs < peer.paddingUntilNs && peer.paddingBytes >= writer.datagramBytes();
        if (!padded && !peer.credit.trySpend(HEADER_BYTES, 0)) {
            return false;
        }
        if (number == 0) {
            writer.resendAll(id);
        } else {
            writer.resendChunk(id, number, count);
        }
        if (padded) {
            peer.paddingBytes -= writer.datagramBytes();
            writer.flushPadded(writer.datagramBytes());
        }
        return true;
    }

    void close() {
        pool.close(false);
    }
}
