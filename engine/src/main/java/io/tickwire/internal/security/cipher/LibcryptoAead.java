package io.tickwire.internal.security.cipher;

import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.security.keys.TextForm;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One cipher of libcrypto for all connections of an endpoint. It has a context for each direction, which is given
 * another key when the connection changes, so a connection holds no native memory. For one thread at a time.
 */
final class LibcryptoAead implements Aead, AutoCloseable {
    // The layout of a direction's arguments.
    private static final int KEY = 0;
    private static final int NONCE = KEY + TextForm.KEY_BYTES;
    private static final int TAG_NAME = NONCE + NONCE_BYTES;
    private static final int COUNT = TAG_NAME + 4;
    private static final int PARAMETERS = COUNT + Long.BYTES;
    // An OSSL_PARAM is a name, a type, the data and two sizes. One of zeros ends a list.
    private static final int PARAMETER_BYTES = 40;
    private static final int TAG_TYPE = PARAMETERS + 8;
    private static final int TAG_ADDRESS = PARAMETERS + 16;
    private static final int TAG_SIZE = PARAMETERS + 24;
    private static final int OCTET_STRING = 5;

    private final Suite suite;
    private final ProvidedCipher cipher;

    /** Holds datagrams that lie on the heap, where the collector could move them. */
    private final UnsafeBuffer staging;

    private final UnsafeBuffer keyView = new UnsafeBuffer();
    private final Direction sealer;
    private final Direction opener;
    private boolean closed;

    LibcryptoAead(Suite suite, DirectMemory memory) {
        this.suite = suite;
        cipher = Libcrypto.cipher(suite);
        staging = new UnsafeBuffer(memory.allocate(Ciphers.MAX_DATAGRAM_BYTES));
        sealer = new Direction(true, memory);
        opener = new Direction(false, memory);
    }

    @Override
    public void seal(byte[] key, long nonce, UnsafeBuffer datagram, int headerBytes, int end) {
        sealer.run(key, nonce, datagram, headerBytes, end);
    }

    @Override
    public boolean open(byte[] key, long nonce, UnsafeBuffer datagram, int headerBytes, int end) {
        return opener.run(key, nonce, datagram, headerBytes, end);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            sealer.free();
            opener.free();
        }
    }

    private final class Direction {
        private final boolean sealing;
        private final UnsafeBuffer arguments;

        /** Made at the first use, so that an endpoint that fails to start has nothing to free. */
        private long context;

        Direction(boolean sealing, DirectMemory memory) {
            this.sealing = sealing;
            arguments = new UnsafeBuffer(memory.allocate(PARAMETERS + 2 * PARAMETER_BYTES));
            arguments.setMemory(0, arguments.capacity(), (byte) 0);
            arguments.putStringWithoutLengthAscii(TAG_NAME, "tag");
            arguments.putLong(PARAMETERS, arguments.addressOffset() + TAG_NAME);
            arguments.putInt(TAG_TYPE, OCTET_STRING);
            arguments.putLong(TAG_SIZE, TAG_BYTES);
        }

        boolean run(byte[] key, long nonce, UnsafeBuffer datagram, int headerBytes, int end) {
            int length = end + TAG_BYTES;
            // Native code checks no bounds, and Agrona's own checks can be switched off.
            if (headerBytes < 0 || headerBytes > end || end > datagram.capacity() - TAG_BYTES) {
                throw new IndexOutOfBoundsException("no room for a body and a tag that end at " + length);
            }
            if (datagram.byteArray() != null) {
                staging.putBytes(0, datagram, 0, length);
                boolean authentic = run(key, nonce, staging, headerBytes, end);
                datagram.putBytes(0, staging, 0, length);
                return authentic;
            }
            begin(key, nonce);
            long header = datagram.addressOffset();
            long body = header + headerBytes;
            long count = arguments.addressOffset() + COUNT;
            cipher.update(context, 0, count, header, headerBytes);
            cipher.update(context, body, count, body, end - headerBytes);
            long parameters = arguments.addressOffset() + PARAMETERS;
            arguments.putLong(TAG_ADDRESS, header + end);
            if (sealing) {
                cipher.finishSealing(context, parameters, count);
                return true;
            }
            return cipher.finishOpening(context, parameters, count);
        }

        private void begin(byte[] key, long nonce) {
            if (closed) {
                throw new IllegalStateException("the cipher is closed");
            }
            boolean fresh = context == 0;
            if (fresh) {
                context = cipher.newContext();
            }
            boolean rekey = replaceKey(key) || fresh;
            arguments.putLong(NONCE + Integer.BYTES, nonce, suite.nonceOrder);
            long base = arguments.addressOffset();
            cipher.begin(context, sealing, rekey ? base + KEY : 0, base + NONCE);
        }

        /** Tells whether the key differs from the last, in a time that does not show where. */
        private boolean replaceKey(byte[] key) {
            keyView.wrap(key);
            long difference = 0;
            for (int at = 0; at < TextForm.KEY_BYTES; at += Long.BYTES) {
                long word = keyView.getLong(at);
                difference |= word ^ arguments.getLong(KEY + at);
                arguments.putLong(KEY + at, word);
            }
            return difference != 0;
        }

        void free() {
            if (context != 0) {
                cipher.free(context);
                context = 0;
            }
            arguments.setMemory(0, arguments.capacity(), (byte) 0);
        }
    }
}
