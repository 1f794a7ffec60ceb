package io.tickwire.internal.unconnected;

import io.tickwire.internal.support.LongRing;
import io.tickwire.internal.support.Time;
import java.util.function.LongConsumer;
import org.agrona.collections.Long2LongHashMap;

/**
 * The ids of finished messages, each held back for the same time. They are kept apart from the peers, so forgetting an
 * address can never lead to a second delivery.
 */
final class HeldIds {
    /** Longer than any sender keeps trying. */
    static final long AT_RECEIVER_NS = 30 * Time.SECOND_NS;

    /** Longer than a receiver's longest timeout plus its hold, with ten seconds for a datagram on its way. */
    static final long AT_SENDER_NS = 60 * Time.SECOND_NS;

    private static final long FREE = -1;
    private static final long FAILED = 0;
    private static final long DELIVERED = 1;

    /** Releases wait up to this long for company, so that an idle agent is not woken for each. */
    private static final long RELEASE_SLACK_NS = 100 * Time.MILLISECOND_NS;

    private final Long2LongHashMap outcomes = new Long2LongHashMap(FREE);
    private final LongRing keys = new LongRing(0);
    private final LongRing releaseTimesNs = new LongRing(0);
    private final long holdNs;
    private final LongConsumer onRelease;

    HeldIds(long holdNs, LongConsumer onRelease) {
        this.holdNs = holdNs;
        this.onRelease = onRelease;
    }

    void hold(long key, boolean delivered, long nowNs) {
        outcomes.put(key, delivered ? DELIVERED : FAILED);
        keys.add(key);
        releaseTimesNs.add(nowNs + holdNs);
    }

    boolean isHeld(long key) {
        return outcomes.get(key) != FREE;
    }

    boolean wasDelivered(long key) {
        return outcomes.get(key) == DELIVERED;
    }

    int size() {
        return keys.size();
    }

    long nextReleaseNs() {
        return size() == 0 ? Time.NEVER : releaseTimesNs.get(releaseTimesNs.first()) + RELEASE_SLACK_NS;
    }

    int release(long nowNs, int budget) {
        int count = 0;
        for (; count < budget && nextReleaseNs() - RELEASE_SLACK_NS <= nowNs; count++) {
            long key = keys.removeFirst();
            releaseTimesNs.removeFirst();
            outcomes.remove(key);
            onRelease.accept(key);
        }
        return count;
    }
}
