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
    private static final int COUNT = NONCE + NONCE_BYTES;

    private final Suite suite;

    /** Holds datagrams that lie on the heap, where the collector could move them. */
    private final UnsafeBuffer staging;

    private final UnsafeBuffer keyView = new UnsafeBuffer();
    private final Direction sealer;
    private final Direction opener;
    private boolean closed;

    LibcryptoAead(Suite suite, DirectMemory memory) {
        this.suite = suite;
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
            arguments = new UnsafeBuffer(memory.allocate(COUNT + Integer.BYTES));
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
            Libcrypto.update(context, 0, count, header, headerBytes);
            Libcrypto.update(context, body, count, body, end - headerBytes);
            if (sealing) {
                Libcrypto.finishSealing(context, header + end, count);
                return true;
            }
            return Libcrypto.finishOpening(context, header + end, count);
        }

        private void begin(byte[] key, long nonce) {
            if (closed) {
                throw new IllegalStateException("the cipher is closed");
            }
            boolean fresh = context == 0;
            if (fresh) {
                context = Libcrypto.newContext(suite, sealing);
            }
            boolean rekey = replaceKey(key) || fresh;
            arguments.putLong(NONCE + Integer.BYTES, nonce, suite.nonceOrder);
            long base = arguments.addressOffset();
            Libcrypto.begin(context, sealing, rekey ? base + KEY : 0, base + NONCE);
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
                Libcrypto.free(context);
                context = 0;
            }
            arguments.setMemory(0, arguments.capacity(), (byte) 0);
        }
    }
}
