package io.tickwire.internal.security.cipher;

import java.nio.ByteOrder;

/** The ciphers that seal session datagrams. */
public enum Suite {
    CHACHA20_POLY1305("ChaCha20-Poly1305", ByteOrder.LITTLE_ENDIAN),
    AES_GCM("AES-256-GCM", ByteOrder.BIG_ENDIAN);

    final String libcryptoName;

    /** How Noise writes the counter into the last eight bytes of the nonce. */
    @SuppressWarnings("ImmutableEnumChecker") // A byte order has no state.
    final ByteOrder nonceOrder;

    Suite(String libcryptoName, ByteOrder nonceOrder) {
        this.libcryptoName = libcryptoName;
        this.nonceOrder = nonceOrder;
    }
}
