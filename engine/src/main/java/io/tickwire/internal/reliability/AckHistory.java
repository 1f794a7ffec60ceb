package io.tickwire.internal.reliability;

import io.tickwire.internal.support.LongRing;

/** Full ACKs that wait for their ACK2, by ACK number. */
public final class AckHistory {
    /** The answer for an ACK2 that matches nothing. */
    public static final long UNKNOWN = -1;

    private final LongRing sentNs;
    private final LongRing sequences;
    private final int capacity;
    private long confirmedSequence = Long.MIN_VALUE;

    public AckHistory(long firstNumber, int capacity) {
        this.sentNs = new LongRing(firstNumber);
        this.sequences = new LongRing(firstNumber);
        this.capacity = capacity;
    }

    public long nextNumber() {
        return sentNs.end();
    }

    /** Records an ACK of everything below {@code sequence}, and returns its number. */
    public long add(long sequence, long nowNs) {
        if (sentNs.size() == capacity) {
            forgetThrough(sentNs.first());
        }
        sentNs.add(nowNs);
        sequences.add(sequence);
        return nextNumber() - 1;
    }

    /** Returns when the answered ACK was sent, or {@link #UNKNOWN}, and forgets it with all before it. */
    public long onAck2(long number) {
        if (number < sentNs.first() || number >= nextNumber()) {
            return UNKNOWN;
        }
        long ackSentNs = sentNs.get(number);
        confirmedSequence = sequences.get(number);
        forgetThrough(number);
        return ackSentNs;
    }

    /** Returns the cumulative point that the peer is known to have heard. */
    public long confirmedSequence() {
        return confirmedSequence;
    }

    private void forgetThrough(long number) {
        sentNs.removeBelow(number + 1);
        sequences.removeBelow(number + 1);
    }
}
