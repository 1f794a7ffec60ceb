package io.tickwire.internal.nativewire.datagram;

import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.support.LongRing;

/** Sent datagrams by counter, until the fate of each is known, with the tokens of the frames that each carried. */
public final class SentDatagrams {
    /** It wants an ACK, and counts against the congestion window. */
    public static final int ELICITING = 1;
    /** It holds messages, so the congestion window bounds how many of its kind are kept. */
    static final int HAS_DATA = 1 << 1;

    public static final int ACKNOWLEDGED = 1 << 2;
    /** An ACK has shown it missing, though it may only be late. */
    public static final int MISSING = 1 << 3;
    /** It was given up, whether as lost or as unknown. */
    public static final int WRITTEN_OFF = 1 << 4;

    /** It asked for its ACK at once. */
    public static final int ACK_NOW = 1 << 5;

    /** It tries a size, so its loss says nothing of congestion. */
    public static final int MTU_PROBE = 1 << 6;

    private static final int PLACE_SHIFT = 7;
    private static final int FLAG_BITS = 9;
    private static final Uplink.Place[] PLACES = Uplink.Place.values();
    private static final int SOURCE_BITS = 4;
    // A datagram is three longs of one ring, so that they share a cache line.
    private static final int SENT_NS = 0;
    private static final int BYTES_AND_FLAGS = 1;
    private static final int TOKENS_END = 2;
    private static final int STRIDE = 3;

    private final LongRing records;
    private final LongRing tokens = new LongRing(0);
    private long first;
    private long next;
    private int controlCount;

    public SentDatagrams(long firstCounter) {
        records = new LongRing(STRIDE * firstCounter);
        first = firstCounter;
        next = firstCounter;
    }

    public long first() {
        return first;
    }

    /** Returns the counter of the datagram being written. */
    public long next() {
        return next;
    }

    /** Notes a frame in the datagram being written. */
    public void addToken(int source, long token) {
        tokens.add(token << SOURCE_BITS | source);
    }

    public void add(long nowNs, int bytes, int flags) {
        controlCount += (flags & HAS_DATA) == 0 ? 1 : 0;
        records.add(nowNs);
        records.add((long) bytes << FLAG_BITS | flags);
        records.add(tokens.end());
        next++;
    }

    /** Returns how many of those kept hold no data. */
    public int controlCount() {
        return controlCount;
    }

    public void removeFirst() {
        controlCount -= hasAny(first, HAS_DATA) ? 0 : 1;
        tokens.removeBelow(tokensEnd(first));
        records.removeBelow(STRIDE * ++first);
    }

    public long sentNs(long counter) {
        return records.get(STRIDE * counter + SENT_NS);
    }

    public int bytes(long counter) {
        return (int) (records.get(STRIDE * counter + BYTES_AND_FLAGS) >> FLAG_BITS);
    }

    public boolean hasAny(long counter, int flags) {
        return (records.get(STRIDE * counter + BYTES_AND_FLAGS) & flags) != 0;
    }

    @SuppressWarnings("EnumOrdinal") // The number never leaves this class.
    public static int flagOf(Uplink.Place place) {
        return place.ordinal() << PLACE_SHIFT;
    }

    public Uplink.Place place(long counter) {
        return PLACES[(int) (records.get(STRIDE * counter + BYTES_AND_FLAGS) & ((1 << FLAG_BITS) - 1)) >> PLACE_SHIFT];
    }

    public void mark(long counter, int flag) {
        long index = STRIDE * counter + BYTES_AND_FLAGS;
        records.set(index, records.get(index) | flag);
    }

    public long tokensStart(long counter) {
        return counter == first ? tokens.first() : tokensEnd(counter - 1);
    }

    public long tokensEnd(long counter) {
        return records.get(STRIDE * counter + TOKENS_END);
    }

    public int source(long index) {
        return (int) tokens.get(index) & ((1 << SOURCE_BITS) - 1);
    }

    public long token(long index) {
        return tokens.get(index) >> SOURCE_BITS;
    }
}
