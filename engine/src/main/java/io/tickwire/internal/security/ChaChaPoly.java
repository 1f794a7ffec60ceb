package io.tickwire.internal.security;

import com.southernstorm.noise.crypto.ChaChaCore;
import com.southernstorm.noise.crypto.Poly1305;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The AEAD of RFC 8439 section 2.8, from noise-java's ChaCha20 and Poly1305. The library's own wrapper throws for each
 * forgery and is tied to one key; this one makes no garbage on any path and serves every connection. The array needs
 * {@link #BLOCK_BYTES} of room after the body.
 */
final class ChaChaPoly implements Aead {
    static final int BLOCK_BYTES = 64;

    private static final int BLOCK_COUNTER_WORD = 12;
    private static final int KEY_WORDS = 8;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final int[] input = new int[BLOCK_BYTES / Integer.BYTES];
    private final int[] keystream = new int[BLOCK_BYTES / Integer.BYTES];
    private final byte[] polyKey = new byte[KEY_WORDS * Integer.BYTES];
    private final byte[] tag = new byte[TAG_BYTES];
    private final Poly1305 poly = new Poly1305();

    @Override
    public void seal(byte[] key, long nonce, byte[] bytes, int headerBytes, int end) {
        keystreamAt(key, nonce, 0, polyKey);
        xorKeystream(bytes, headerBytes, end);
        authenticate(bytes, headerBytes, end);
        System.arraycopy(tag, 0, bytes, end, TAG_BYTES);
    }

    @Override
    public boolean open(byte[] key, long nonce, byte[] bytes, int headerBytes, int end) {
        keystreamAt(key, nonce, 0, polyKey);
        authenticate(bytes, headerBytes, end);
        long low = (long) LONGS.get(tag, 0) ^ (long) LONGS.get(bytes, end);
        long high = (long) LONGS.get(tag, Long.BYTES) ^ (long) LONGS.get(bytes, end + Long.BYTES);
        if ((low | high) != 0) { // One branch for the whole tag, so timing does not tell where it differs.
            return false;
        }
        xorKeystream(bytes, headerBytes, end);
        return true;
    }

    /** Gives what sealing 32 zeros would, without the tag. Noise's REKEY makes a key in the same way. */
    void derive(byte[] secret, long nonce, byte[] key) {
        keystreamAt(secret, nonce, 1, key);
    }

    /** Gives the first 32 bytes of a block, and leaves the stream there. */
    private void keystreamAt(byte[] key, long nonce, int block, byte[] out) {
        ChaChaCore.initKey256(input, key, 0);
        ChaChaCore.initIV(input, nonce);
        input[BLOCK_COUNTER_WORD] = block;
        ChaChaCore.hash(keystream, input);
        for (int i = 0; i < KEY_WORDS; i++) {
            INTS.set(out, i * Integer.BYTES, keystream[i]);
        }
    }

    private void xorKeystream(byte[] bytes, int from, int end) {
        for (int block = from; block < end; block += BLOCK_BYTES) {
            input[BLOCK_COUNTER_WORD]++;
            ChaChaCore.hash(keystream, input);
            for (int i = 0; i < BLOCK_BYTES / Integer.BYTES; i++) {
                int at = block + i * Integer.BYTES;
                INTS.set(bytes, at, (int) INTS.get(bytes, at) ^ keystream[i]);
            }
        }
    }

    private void authenticate(byte[] bytes, int headerBytes, int end) {
        poly.reset(polyKey, 0);
        poly.update(bytes, 0, headerBytes);
        poly.pad();
        poly.update(bytes, headerBytes, end - headerBytes);
        poly.pad();
        LONGS.set(tag, 0, (long) headerBytes);
        LONGS.set(tag, Long.BYTES, (long) end - headerBytes);
        poly.update(tag, 0, TAG_BYTES);
        poly.finish(tag, 0);
    }
}
