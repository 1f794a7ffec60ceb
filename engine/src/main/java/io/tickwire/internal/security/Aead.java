package io.tickwire.internal.security;

/** A cipher that works in place on a header, a body that ends at {@code end}, and a 16-byte tag after that. */
interface Aead {
    int TAG_BYTES = 16;

    void seal(byte[] key, long nonce, byte[] bytes, int headerBytes, int end);

    /** Tells whether the bytes are authentic. If they are not, what is left in them means nothing. */
    boolean open(byte[] key, long nonce, byte[] bytes, int headerBytes, int end);
}
