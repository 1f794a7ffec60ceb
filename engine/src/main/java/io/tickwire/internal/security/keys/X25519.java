package io.tickwire.internal.security.keys;

import java.math.BigInteger;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.NamedParameterSpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;
import javax.crypto.KeyAgreement;

/** The JDK's X25519 on the raw 32-byte keys of RFC 7748. Too slow for the agent. */
public final class X25519 {
    private static final String NAME = "X25519";
    private static final BigInteger BASE_POINT = BigInteger.valueOf(9);
    private static final int UNUSED_BIT = 255;

    private X25519() {}

    /** Throws {@link IllegalStateException}, with the module that is missing, unless this JDK has X25519. */
    public static void require() {
        try {
            KeyAgreement.getInstance(NAME);
        } catch (NoSuchAlgorithmException e) {
            throw unavailable(e);
        }
    }

    public static byte[] publicKey(byte[] secret) {
        try {
            return multiply(secret, BASE_POINT);
        } catch (InvalidKeyException e) {
            throw new IllegalArgumentException("not an X25519 private key", e);
        }
    }

    /** Returns the shared secret, or throws if the peer's key has a small order. */
    public static byte[] agree(byte[] secret, byte[] publicKey) throws InvalidKeyException {
        if (publicKey.length != TextForm.KEY_BYTES) {
            throw new InvalidKeyException("not an X25519 public key");
        }
        byte[] bigEndian = new byte[publicKey.length];
        for (int i = 0; i < bigEndian.length; i++) {
            bigEndian[i] = publicKey[publicKey.length - 1 - i];
        }
        return multiply(secret, new BigInteger(1, bigEndian).clearBit(UNUSED_BIT));
    }

    private static byte[] multiply(byte[] secret, BigInteger point) throws InvalidKeyException {
        try {
            KeyFactory keys = KeyFactory.getInstance(NAME);
            KeyAgreement agreement = KeyAgreement.getInstance(NAME);
            agreement.init(keys.generatePrivate(new XECPrivateKeySpec(NamedParameterSpec.X25519, secret)));
            agreement.doPhase(keys.generatePublic(new XECPublicKeySpec(NamedParameterSpec.X25519, point)), true);
            return agreement.generateSecret();
        } catch (InvalidKeySpecException e) {
            throw new InvalidKeyException(e);
        } catch (NoSuchAlgorithmException e) {
            throw unavailable(e);
        }
    }

    private static IllegalStateException unavailable(NoSuchAlgorithmException cause) {
        return new IllegalStateException("this JDK lacks X25519; it needs the module jdk.crypto.ec", cause);
    }
}
