package io.tickwire.internal.security.cipher;

import org.agrona.concurrent.UnsafeBuffer;

/** A cipher that works in place on a header, a body that ends at {@code end}, and a 16-byte tag after that. */
public interface Aead {
    int TAG_BYTES = 16;
    int NONCE_BYTES = 12;

    void seal(byte[] key, long nonce, UnsafeBuffer datagram, int headerBytes, int end);

    /** Tells whether the datagram is authentic. If it is not, what is left of its body means nothing. */
    boolean open(byte[] key, long nonce, UnsafeBuffer datagram, int headerBytes, int end);
}
