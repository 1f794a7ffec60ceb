package io.tickwire.internal.security.cipher;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The JDK's AES-256-GCM for one connection. A cipher per direction lets the JDK keep each key's schedule. */
final class AesGcm extends ArrayAead {
    private final Cipher sealer = newCipher();
    private final Cipher opener = newCipher();
    private final ByteBuffer iv = ByteBuffer.allocate(NONCE_BYTES);

    AesGcm(byte[] scratch) {
        super(scratch);
    }

    private static Cipher newCipher() {
        try {
            return Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has AES-GCM", e);
        }
    }

    @Override
    void sealArray(byte[] key, long nonce, byte[] bytes, int headerBytes, int end) {
        run(sealer, Cipher.ENCRYPT_MODE, key, nonce, bytes, headerBytes, end);
    }

    @Override
    boolean openArray(byte[] key, long nonce, byte[] bytes, int headerBytes, int end) {
        return run(opener, Cipher.DECRYPT_MODE, key, nonce, bytes, headerBytes, end + TAG_BYTES);
    }

    private boolean run(Cipher cipher, int mode, byte[] key, long nonce, byte[] bytes, int headerBytes, int inputEnd) {
        try {
            iv.putLong(Integer.BYTES, nonce);
            cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BYTES * Byte.SIZE, iv.array()));
            cipher.updateAAD(bytes, 0, headerBytes);
            cipher.doFinal(bytes, headerBytes, inputEnd - headerBytes, bytes, headerBytes);
            return true;
        } catch (AEADBadTagException forged) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM failed", e);
        }
    }
}
