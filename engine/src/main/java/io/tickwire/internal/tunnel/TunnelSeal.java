package io.tickwire.internal.tunnel;

import io.tickwire.internal.reliability.CounterWindow;
import io.tickwire.internal.security.cipher.Aead;
import io.tickwire.internal.security.cipher.ChaChaPoly;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Authenticates one tunnel's frames, and takes each only once. The tag covers the player's datagram too, or a header
 * could be moved onto another. Nothing is encrypted, since that datagram is sealed already.
 */
final class TunnelSeal {
    enum Verdict {
        AUTHENTIC,
        FORGED,
        REPLAYED
    }

    static final int MAX_FRAME_BYTES = TunnelFrame.MAX_PAYLOAD_BYTES + TunnelFrame.OVERHEAD_BYTES;

    /** All players share the counter, so a few milliseconds of reordering span many frames. */
    private static final int WINDOW_BITS = 1 << 16;

    private final Aead poly1305 = new ChaChaPoly(new byte[MAX_FRAME_BYTES + ChaChaPoly.BLOCK_BYTES]);
    private final CounterWindow seen = new CounterWindow(WINDOW_BITS, 0);
    private final byte[] sendKey;
    private final byte[] receiveKey;
    private long nextCounter;

    TunnelSeal(byte[] sendKey, byte[] receiveKey) {
        this.sendKey = sendKey;
        this.receiveKey = receiveKey;
    }

    /** Adds the counter and the tag, and returns the frame's length. */
    int seal(UnsafeBuffer frame, int payloadBytes) {
        int end = TunnelFrame.HEADER_BYTES + payloadBytes;
        TunnelFrame.writeCounter(frame, nextCounter);
        poly1305.seal(sendKey, nextCounter++, frame, end, end);
        return end + Aead.TAG_BYTES;
    }

    Verdict open(UnsafeBuffer frame) {
        if (frame.capacity() < TunnelFrame.OVERHEAD_BYTES || frame.capacity() > MAX_FRAME_BYTES) {
            return Verdict.FORGED;
        }
        long counter = TunnelFrame.counter(frame);
        int end = frame.capacity() - Aead.TAG_BYTES;
        if (!poly1305.open(receiveKey, counter, frame, end, end)) {
            return Verdict.FORGED;
        }
        if (!seen.isNew(counter)) {
            return Verdict.REPLAYED;
        }
        seen.add(counter);
        return Verdict.AUTHENTIC;
    }

    /** Tells whether no later frame than this opened one has come. */
    boolean isNewest(UnsafeBuffer frame) {
        return TunnelFrame.counter(frame) == seen.largest();
    }
}
