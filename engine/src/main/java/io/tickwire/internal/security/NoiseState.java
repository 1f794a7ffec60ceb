package io.tickwire.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.internal.security.cipher.Aead;
import io.tickwire.internal.security.cipher.ChaChaPoly;
import io.tickwire.internal.security.keys.Secrets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Noise's SymmetricState (section 5.2 of its specification), immutable. In NK each key seals once, with nonce 0. */
final class NoiseState {
    private static final byte[] PROTOCOL_NAME = "Noise_NK_25519_ChaChaPoly_SHA256".getBytes(UTF_8);
    private static final String HMAC = "HmacSHA256";

    private final byte[] chainingKey;
    private final byte[] hash;
    private final byte[] key;

    private NoiseState(byte[] chainingKey, byte[] hash, byte[] key) {
        this.chainingKey = chainingKey;
        this.hash = hash;
        this.key = key;
    }

    /** The name is exactly as long as a hash, so it is used as it is. */
    static NoiseState start() {
        return new NoiseState(PROTOCOL_NAME, PROTOCOL_NAME, new byte[0]);
    }

    NoiseState mixHash(byte[] data) {
        return new NoiseState(chainingKey, Secrets.hash(hash, data), key);
    }

    NoiseState mixKey(byte[] material) {
        byte[][] outputs = hkdf(material);
        return new NoiseState(outputs[0], hash, outputs[1]);
    }

    byte[] encrypt(byte[] plain) {
        byte[] bytes = afterHash(plain);
        int end = hash.length + plain.length;
        new ChaChaPoly(bytes).sealArray(key, 0, bytes, hash.length, end);
        return Arrays.copyOfRange(bytes, hash.length, end + Aead.TAG_BYTES);
    }

    byte[] decrypt(byte[] sealed) throws AEADBadTagException {
        byte[] bytes = afterHash(sealed);
        int end = hash.length + sealed.length - Aead.TAG_BYTES;
        if (!new ChaChaPoly(bytes).openArray(key, 0, bytes, hash.length, end)) {
            throw new AEADBadTagException("not authentic");
        }
        return Arrays.copyOfRange(bytes, hash.length, end);
    }

    /** Lays a message out for the cipher, with the hash as its header. */
    private byte[] afterHash(byte[] message) {
        byte[] bytes = Arrays.copyOf(hash, hash.length + message.length + ChaChaPoly.BLOCK_BYTES);
        System.arraycopy(message, 0, bytes, hash.length, message.length);
        return bytes;
    }

    byte[][] split() {
        return hkdf(new byte[0]);
    }

    private byte[][] hkdf(byte[] material) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(chainingKey, HMAC));
            mac.init(new SecretKeySpec(mac.doFinal(material), HMAC));
            byte[] first = mac.doFinal(new byte[] {1});
            mac.update(first);
            return new byte[][] {first, mac.doFinal(new byte[] {2})};
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has " + HMAC, e);
        }
    }
}
