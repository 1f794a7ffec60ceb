package io.tickwire.transfer;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The offer of a payload.
 *
 * @param <P> what stands for a peer
 */
public interface PayloadOffer<P> extends Offer<P> {
    /** Returns the type that the sender gave. */
    int type();

    /** Receives into the first {@link #size()} bytes of a buffer, which is the transfer's until it has ended. */
    Transfer accept(MutableDirectBuffer target, TransferListener listener);

    /** Receives in the same way from a buffer's position on, leaving the position as it is. */
    default Transfer accept(ByteBuffer target, TransferListener listener) {
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("the target buffer is read-only");
        }
        return accept(new UnsafeBuffer(target, target.position(), target.remaining()), listener);
    }

    /** Receives into a temporary file, which replaces {@code target} once it is whole. */
    Transfer accept(Path target, TransferListener listener);
}
