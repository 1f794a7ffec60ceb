package io.tickwire.internal.security.keys;

import io.tickwire.internal.host.Address;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Makes 16-byte tags without the garbage of the JDK's HMAC: the first half of SHA-256 over a key and some big-endian
 * words. Each key is used with one number of words and half of the hash stays hidden, so a tag cannot be extended.
 */
public final class Tagger {
    public static final int TAG_BYTES = 16;

    private final MessageDigest sha256 = Secrets.sha256();
    private final byte[] input = new byte[128];
    private final ByteBuffer words = ByteBuffer.wrap(input);
    private final byte[] hash = new byte[32];
    private final UnsafeBuffer hashView = new UnsafeBuffer(hash);

    public Tagger start(byte[] key) {
        words.clear().put(key);
        return this;
    }

    public Tagger add(long word) {
        words.putLong(word);
        return this;
    }

    public Tagger add(Address address) {
        return add(address.high()).add(address.low()).add(address.port());
    }

    public void writeTo(MutableDirectBuffer out, int offset) {
        finish();
        out.putBytes(offset, hash, 0, TAG_BYTES);
    }

    public void writeTo(byte[] out) {
        finish();
        System.arraycopy(hash, 0, out, 0, TAG_BYTES);
    }

    /** Compares in constant time. */
    public boolean matches(DirectBuffer in, int offset) {
        finish();
        long low = hashView.getLong(0) ^ in.getLong(offset);
        long high = hashView.getLong(Long.BYTES) ^ in.getLong(offset + Long.BYTES);
        return (low | high) == 0;
    }

    private void finish() {
        sha256.update(input, 0, words.position());
        try {
            sha256.digest(hash, 0, hash.length);
        } catch (DigestException e) {
            throw new AssertionError("the array holds a SHA-256", e);
        }
    }
}
