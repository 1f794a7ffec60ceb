package io.tickwire.internal.connection;

import io.tickwire.internal.support.LongRing;

/** Sent datagrams by counter, until the fate of each is known, with the blocks that each carried. */
final class SentDatagrams {
    /** It wants an ACK, and counts against the congestion window. */
    static final int ELICITING = 1;

    static final int HAS_CREDIT = 1 << 1;
    static final int ACKNOWLEDGED = 1 << 2;

    /** An ACK has shown it missing, though it may only be late. */
    static final int MISSING = 1 << 3;

    /** It was given up, whether as lost or as unknown. */
    static final int WRITTEN_OFF = 1 << 4;

    /** It holds messages, so the congestion window bounds how many of its kind are kept. */
    static final int HAS_DATA = 1 << 5;

    private static final int FLAG_BITS = 8;

    private final LongRing sentNs;
    private final LongRing bytesAndFlags;

    /** For each datagram, the index in {@link #blocks} after its last. */
    private final LongRing blocksEnd;

    private final LongRing blocks = new LongRing(0);

    private int controlCount;

    SentDatagrams(long firstCounter) {
        sentNs = new LongRing(firstCounter);
        bytesAndFlags = new LongRing(firstCounter);
        blocksEnd = new LongRing(firstCounter);
    }

    long first() {
        return sentNs.first();
    }

    /** Returns the counter of the datagram being written. */
    long next() {
        return sentNs.end();
    }

    /** Notes a block in the datagram being written. */
    void addBlock(long sequence) {
        blocks.add(sequence);
    }

    void add(long nowNs, int bytes, int flags) {
        controlCount += (flags & HAS_DATA) == 0 ? 1 : 0;
        sentNs.add(nowNs);
        bytesAndFlags.add((long) bytes << FLAG_BITS | flags);
        blocksEnd.add(blocks.end());
    }

    /** Returns how many of those kept hold no data. */
    int controlCount() {
        return controlCount;
    }

    void removeFirst() {
        controlCount -= hasAny(first(), HAS_DATA) ? 0 : 1;
        sentNs.removeFirst();
        bytesAndFlags.removeFirst();
        blocks.removeBelow(blocksEnd.removeFirst());
    }

    long sentNs(long counter) {
        return sentNs.get(counter);
    }

    int bytes(long counter) {
        return (int) (bytesAndFlags.get(counter) >> FLAG_BITS);
    }

    boolean hasAny(long counter, int flags) {
        return (bytesAndFlags.get(counter) & flags) != 0;
    }

    void mark(long counter, int flag) {
        bytesAndFlags.set(counter, bytesAndFlags.get(counter) | flag);
    }

    long blocksStart(long counter) {
        return counter == first() ? blocks.first() : blocksEnd.get(counter - 1);
    }

    long blocksEnd(long counter) {
        return blocksEnd.get(counter);
    }

    long block(long index) {
        return blocks.get(index);
    }
}
