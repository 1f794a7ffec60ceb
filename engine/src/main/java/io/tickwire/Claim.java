package io.tickwire;

import io.tickwire.internal.exchange.QueueClaim;
import org.agrona.MutableDirectBuffer;

/**
 * Space in the send queue for writing one message in place. Make one per thread and reuse it. After a successful
 * {@link Connection#claim}, call {@code commit} or {@code abort} promptly: later messages of the endpoint wait for it.
 * Write inside {@code try (claim)}, so that an exception gives the space back. Only {@link #create()} makes a usable
 * one.
 */
public interface Claim extends AutoCloseable {
    /** Returns a new, empty claim. */
    static Claim create() {
        return new QueueClaim();
    }

    /** Returns the claimed bytes, from index 0. They are valid until {@code commit} or {@code abort}. */
    MutableDirectBuffer buffer();

    /** Sends the first {@code length} of the claimed bytes. */
    void commit(int length);

    /** Sends the first {@code length} of the claimed bytes, and asks for a receipt with {@code tag}. */
    void commit(int length, long tag);

    /** Gives the space back and sends nothing. */
    void abort();

    /** Aborts if space is still held. The claim can be used again. */
    @Override
    void close();
}
