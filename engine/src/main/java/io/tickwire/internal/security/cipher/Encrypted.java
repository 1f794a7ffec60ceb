package io.tickwire.internal.security.cipher;

import io.tickwire.internal.security.keys.TextForm;
import org.agrona.concurrent.UnsafeBuffer;

/** Seals datagrams with an AEAD whose nonce is the counter, under a key that changes every {@code 2^22} datagrams. */
public final class Encrypted implements Protection {
    /** Half of the 2^23 packets that RFC 9001 section 6.6 allows one AES-GCM key. ChaCha20 allows far more. */
    static final int EPOCH_SHIFT = 22;

    private final Aead aead;
    private final Ciphers ciphers;
    private final EpochKey sealing;
    private final EpochKey opening;

    public Encrypted(Aead aead, Ciphers ciphers, byte[] sealSecret, byte[] openSecret) {
        this.aead = aead;
        this.ciphers = ciphers;
        this.sealing = new EpochKey(sealSecret);
        this.opening = new EpochKey(openSecret);
    }

    @Override
    public int tagBytes() {
        return Aead.TAG_BYTES;
    }

    @Override
    public void seal(UnsafeBuffer datagram, int headerBytes, int length, long counter) {
        aead.seal(sealing.at(counter), counter, datagram, headerBytes, length);
    }

    @Override
    public boolean open(UnsafeBuffer datagram, int headerBytes, int length, long counter) {
        int end = length - Aead.TAG_BYTES;
        return end >= headerBytes
                && length <= Ciphers.MAX_DATAGRAM_BYTES
                && aead.open(opening.at(counter), counter, datagram, headerBytes, end);
    }

    /** A key is a pure function of the secret and the epoch. This only caches the last, so a forgery cannot harm it. */
    private final class EpochKey {
        private final byte[] secret;
        private final byte[] key = new byte[TextForm.KEY_BYTES];
        private long epoch = -1;

        EpochKey(byte[] secret) {
            this.secret = secret;
        }

        byte[] at(long counter) {
            if (counter >>> EPOCH_SHIFT != epoch) {
                epoch = counter >>> EPOCH_SHIFT;
                ciphers.chaChaPoly.derive(secret, epoch, key);
            }
            return key;
        }
    }
}
