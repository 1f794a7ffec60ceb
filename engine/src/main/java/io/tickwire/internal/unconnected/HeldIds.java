package io.tickwire.internal.unconnected;

import io.tickwire.internal.support.LongRing;
import io.tickwire.internal.support.Time;
import java.util.function.LongConsumer;
import org.agrona.collections.Long2LongHashMap;

/**
 * The ids of finished messages, each held back for the same time. They are kept apart from the peers, so forgetting an
 * address can never lead to a second delivery.
 */
@SuppressWarnings("EnumOrdinal") // The numbers never leave this table.
final class HeldIds {
    /** Longer than any sender keeps trying. */
    static final long AT_RECEIVER_NS = 30 * Time.SECOND_NS;

    /** Longer than a receiver's longest timeout plus its hold, with ten seconds for a datagram on its way. */
    static final long AT_SENDER_NS = 60 * Time.SECOND_NS;

    /** What became of a message. */
    enum State {
        FREE,
        AWAITING_HANDLER,
        DELIVERED,
        FAILED
    }

    private static final State[] STATES = State.values();

    // An entry holds, from the top: the message's digest, when it ended, and its state.
    private static final long DIGEST_MASK = -1L << 24;
    private static final long STATE_MASK = 3;
    private static final long TIME_MASK = ~DIGEST_MASK & ~STATE_MASK;

    /** After this shift, the time above the state's bits counts in units of about a millisecond. */
    private static final int TIME_SHIFT = 18;

    /** Ids are released up to this much late, in batches, so that an idle agent is not woken for each. */
    private static final long RELEASE_SLACK_NS = 100 * Time.MILLISECOND_NS;

    private final Long2LongHashMap entries = new Long2LongHashMap(State.FREE.ordinal());
    private final LongRing keys = new LongRing(0);
    private final LongRing releaseTimesNs = new LongRing(0);
    private final long holdNs;
    private final LongConsumer onRelease;

    HeldIds(long holdNs, LongConsumer onRelease) {
        this.holdNs = holdNs;
        this.onRelease = onRelease;
    }

    /** Holds an id from now on, in place of any earlier message with it. */
    void hold(long key, State state, long digest, long nowNs) {
        entries.put(key, (digest & DIGEST_MASK) | timeBits(nowNs) | state.ordinal());
        keys.add(key);
        releaseTimesNs.add(nowNs + holdNs);
    }

    void markDelivered(long key) {
        entries.put(key, (entries.get(key) & ~STATE_MASK) | State.DELIVERED.ordinal());
    }

    State state(long key) {
        return STATES[(int) (entries.get(key) & STATE_MASK)];
    }

    boolean isHeld(long key) {
        return state(key) != State.FREE;
    }

    /** Returns the part of a held message's digest that is kept, which is {@link #shorten} of it. */
    long digest(long key) {
        return shorten(entries.get(key));
    }

    static long shorten(long digest) {
        return digest & DIGEST_MASK;
    }

    long ageNs(long key, long nowNs) {
        return ((timeBits(nowNs) - (entries.get(key) & TIME_MASK)) & TIME_MASK) << TIME_SHIFT;
    }

    private static long timeBits(long timeNs) {
        return (timeNs >> TIME_SHIFT) & TIME_MASK;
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
            if (ageNs(key, releaseTimesNs.removeFirst() - holdNs) == 0) { // Otherwise a later message has the id.
                entries.remove(key);
            }
            onRelease.accept(key);
        }
        return count;
    }
}
