package io.tickwire.internal.security;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * Seals and opens one connection's datagrams in place, on the agent. Keys change with the datagram counter alone, so
 * the caller knows nothing of rekeying. The caller keeps the replay window.
 */
public interface Protection {
    /** The longest tag. */
    int MAX_TAG_BYTES = 16;

    int tagBytes();

    /** Authenticates bytes 0 to {@code length}, encrypts those after the header, and appends the tag. */
    void seal(UnsafeBuffer datagram, int headerBytes, int length, long counter);

    /**
     * Checks a datagram of {@code length} bytes, tag included, and decrypts it. A forgery changes no state.
     *
     * @return false if it is not what the peer sealed under this counter
     */
    boolean open(UnsafeBuffer datagram, int headerBytes, int length, long counter);
}
