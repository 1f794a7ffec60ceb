package io.tickwire.internal.security.cipher;

import org.agrona.concurrent.UnsafeBuffer;

/** A cipher in Java, which works on a copy of the datagram in an array. */
abstract class ArrayAead implements Aead {
    private final byte[] scratch;

    ArrayAead(byte[] scratch) {
        this.scratch = scratch;
    }

    abstract void sealArray(byte[] key, long nonce, byte[] bytes, int headerBytes, int end);

    abstract boolean openArray(byte[] key, long nonce, byte[] bytes, int headerBytes, int end);

    @Override
    public final void seal(byte[] key, long nonce, UnsafeBuffer datagram, int headerBytes, int end) {
        datagram.getBytes(0, scratch, 0, end);
        sealArray(key, nonce, scratch, headerBytes, end);
        datagram.putBytes(headerBytes, scratch, headerBytes, end - headerBytes + TAG_BYTES);
    }

    @Override
    public final boolean open(byte[] key, long nonce, UnsafeBuffer datagram, int headerBytes, int end) {
        datagram.getBytes(0, scratch, 0, end + TAG_BYTES);
        if (!openArray(key, nonce, scratch, headerBytes, end)) {
            return false;
        }
        datagram.putBytes(headerBytes, scratch, headerBytes, end - headerBytes);
        return true;
    }
}
