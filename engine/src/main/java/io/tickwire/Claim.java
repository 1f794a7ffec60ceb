package io.tickwire;

import io.tickwire.internal.send.ClaimBuffer;
import org.agrona.MutableDirectBuffer;

/**
 * A buffer in which to write one message, with its place in the channel assured. Make one per thread with
 * {@link #create()} and reuse it. After a successful {@link Connection#claim}, write inside {@code try (claim)} and
 * call {@code commit} or {@code abort}.
 *
 * <p>An open claim holds up no other message, and its message takes its turn when it is committed. A closing connection
 * waits for it as for a queued message. One second after the connection has ended, it counts as abandoned.
 */
public interface Claim extends AutoCloseable {
    /** Returns a new, empty claim. */
    static Claim create() {
        return new ClaimBuffer();
    }

    /** Returns the claimed bytes, from index 0 and all zero. They are valid until {@code commit} or {@code abort}. */
    MutableDirectBuffer buffer();

    /**
     * Sends the first {@code length} of the claimed bytes.
     *
     * @throws IllegalStateException if the claim is not open, or was abandoned
     */
    void commit(int length);

    /** Sends the first {@code length} of the claimed bytes, and asks for a receipt with {@code tag}. */
    void commit(int length, long tag);

    /** Gives the space back and sends nothing. */
    void abort();

    /** Aborts if the calling thread made the claim and it is still open. The claim can be used again. */
    @Override
    void close();
}
