package io.tickwire.internal.unconnected;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.IntrusiveList;
import io.tickwire.internal.support.Time;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The addresses that state is kept for, in the order of their last activity. */
final class AddressTable {
    /** An address that is forgotten starts at a random id again, so it is kept until its held ids are free. */
    private static final long SILENCE_NS = HeldIds.AT_SENDER_NS;

    private static final int EVICTION_TRIES = 16;

    private final Long2ObjectHashMap<AddressState> byKey = new Long2ObjectHashMap<>();
    private final IntrusiveList<AddressState> byActivity = new IntrusiveList<>();
    private final ObjectPool<AddressState> spares;
    private final int limit;
    private final RandomGenerator random;
    private final Consumer<AddressState> onForget;
    private final Counters counters;

    AddressTable(int limit, RandomGenerator random, Counters counters, Consumer<AddressState> onForget) {
        this.spares = new ObjectPool<>(limit, AddressState::new);
        this.limit = limit;
        this.random = random;
        this.onForget = onForget;
        this.counters = counters;
    }

    /** Finds or makes the peer and notes its activity. Returns null if there is no room for it. */
    @Nullable
    AddressState touch(long key, Route route, long nowNs) {
        AddressState peer = byKey.get(key);
        if (peer == null) {
            if (byKey.size() == limit && !evictOne(nowNs)) {
                return null;
            }
            peer = spares.take();
            peer.reset(key, route, random.nextInt(ChunkedPacket.ID_COUNT));
            byKey.put(key, peer);
            counters.get(Count.UNCONNECTED_ADDRESSES).lazySet(byKey.size());
        } else if (!peer.address.equals(route.remote)) {
            return null; // Two addresses with one hash: the second waits until the first is forgotten.
        }
        touch(peer, nowNs);
        return peer;
    }

    private void touch(AddressState peer, long nowNs) {
        peer.activeNs = nowNs;
        byActivity.add(peer.node);
    }

    long nextExpiryNs() {
        AddressState oldest = byActivity.first();
        return oldest == null ? Time.NEVER : oldest.activeNs + SILENCE_NS;
    }

    int expire(long nowNs, int budget) {
        int count = 0;
        for (; count < budget && nextExpiryNs() <= nowNs; count++) {
            forgetOldestIfIdle(nowNs);
        }
        return count;
    }

    void forgetAll() {
        for (AddressState peer = byActivity.first(); peer != null; peer = byActivity.first()) {
            forget(peer);
        }
    }

    private boolean evictOne(long nowNs) {
        for (int i = 0; i < EVICTION_TRIES; i++) {
            if (forgetOldestIfIdle(nowNs)) {
                counters.increment(Count.UNCONNECTED_ADDRESSES_EVICTED);
                return true;
            }
        }
        return false;
    }

    private boolean forgetOldestIfIdle(long nowNs) {
        AddressState oldest = requireNonNull(byActivity.first());
        if (!oldest.canBeForgotten()) {
            touch(oldest, nowNs);
            return false;
        }
        forget(oldest);
        return true;
    }

    private void forget(AddressState peer) {
        onForget.accept(peer);
        peer.node.unlink();
        byKey.remove(peer.key);
        counters.get(Count.UNCONNECTED_ADDRESSES).lazySet(byKey.size());
        spares.give(peer);
    }
}
