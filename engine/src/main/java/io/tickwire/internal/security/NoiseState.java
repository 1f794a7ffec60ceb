package io.tickwire.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.IvParameterSpec;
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

    byte[] crypt(int mode, byte[] input) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("ChaCha20-Poly1305");
        cipher.init(mode, new SecretKeySpec(key, "ChaCha20"), new IvParameterSpec(new byte[12]));
        cipher.updateAAD(hash);
        return cipher.doFinal(input);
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
