package io.tickwire.internal.security.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.random.RandomGenerator;

/** Makes and hashes 32-byte secrets. */
public final class Secrets {
    private Secrets() {}

    public static byte[] random(RandomGenerator random) {
        byte[] secret = new byte[TextForm.KEY_BYTES];
        random.nextBytes(secret);
        return secret;
    }

    /** Returns a value that is the same on every JDK, and no secret from anyone who guesses the seed. */
    public static byte[] fromSeed(String purpose, long seed) {
        return hash((purpose + seed).getBytes(UTF_8));
    }

    /** Returns the SHA-256 of the parts, one after another. */
    public static byte[] hash(byte[]... parts) {
        MessageDigest digest = sha256();
        for (byte[] part : parts) {
            digest.update(part);
        }
        return digest.digest();
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
