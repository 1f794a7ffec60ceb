package io.tickwire.internal.security.cipher;

import io.tickwire.Setting;
import io.tickwire.internal.support.Define;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Seals and opens one connection's datagrams in place, on the agent. Keys change with the datagram counter alone, so
 * the caller knows nothing of rekeying. The caller keeps the replay window.
 */
public interface Protection {
    /** The longest tag. */
    int MAX_TAG_BYTES = 16;

    /**
     * How many datagrams may fail authentication on one connection, across all its keys. It is the integrity limit of
     * RFC 9001 section 6.6 for ChaCha20-Poly1305, which is below that for AES-GCM. Only tests change it.
     */
    Setting<Long> MAX_FORGERIES = Define.range("maxForgeries", 1L << 36, 0L, 1L << 36);

    int tagBytes();

    /** Tells whether the tag is a cipher's, and not a mere checksum. */
    default boolean isEncrypted() {
        return tagBytes() == MAX_TAG_BYTES;
    }

    /** Authenticates bytes 0 to {@code length}, encrypts those after the header, and appends the tag. */
    void seal(UnsafeBuffer datagram, int headerBytes, int length, long counter);

    /**
     * Checks a datagram of {@code length} bytes, tag included, and decrypts it. A forgery changes no state, but its
     * body may be garbled.
     *
     * @return false if it is not what the peer sealed under this counter
     */
    boolean open(UnsafeBuffer datagram, int headerBytes, int length, long counter);
}
