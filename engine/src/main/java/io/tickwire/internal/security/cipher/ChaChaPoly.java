package io.tickwire.internal.security.cipher;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * The AEAD of RFC 8439 section 2.8. Unlike the JDK's, it makes no garbage on any path and serves every connection. The
 * array needs {@link #BLOCK_BYTES} of room after the body.
 */
public final class ChaChaPoly extends ArrayAead {
    public static final int BLOCK_BYTES = ChaCha20.BLOCK_BYTES;

    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final ChaCha20 stream = new ChaCha20();
    private final Poly1305 poly = new Poly1305();
    private final byte[] block = new byte[BLOCK_BYTES];
    private final byte[] tag = new byte[TAG_BYTES];

    public ChaChaPoly(byte[] scratch) {
        super(scratch);
    }

    @Override
    public void sealArray(byte[] key, long nonce, byte[] bytes, int headerBytes, int end) {
        takeBlock(key, nonce, 0);
        xorStream(bytes, headerBytes, end);
        poly.tag(block, bytes, headerBytes, end, tag);
        System.arraycopy(tag, 0, bytes, end, TAG_BYTES);
    }

    @Override
    public boolean openArray(byte[] key, long nonce, byte[] bytes, int headerBytes, int end) {
        takeBlock(key, nonce, 0);
        poly.tag(block, bytes, headerBytes, end, tag);
        long low = (long) LONGS.get(tag, 0) ^ (long) LONGS.get(bytes, end);
        long high = (long) LONGS.get(tag, Long.BYTES) ^ (long) LONGS.get(bytes, end + Long.BYTES);
        if ((low | high) != 0) { // One branch for the whole tag, so timing does not tell where it differs.
            return false;
        }
        xorStream(bytes, headerBytes, end);
        return true;
    }

    /** Gives what sealing 32 zeros would, without the tag. Noise's REKEY makes a key in the same way. */
    void derive(byte[] secret, long nonce, byte[] key) {
        takeBlock(secret, nonce, 1);
        System.arraycopy(block, 0, key, 0, key.length);
    }

    /** Leaves the stream just after the block. */
    private void takeBlock(byte[] key, long nonce, int number) {
        Arrays.fill(block, (byte) 0);
        stream.start(key, nonce, number);
        stream.xorBlock(block, 0);
    }

    private void xorStream(byte[] bytes, int from, int end) {
        for (int at = from; at < end; at += BLOCK_BYTES) {
            stream.xorBlock(bytes, at);
        }
    }
}
