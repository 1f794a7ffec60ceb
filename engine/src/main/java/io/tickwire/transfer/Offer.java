package io.tickwire.transfer;

/**
 * A transfer that a peer wants to make, shown before any memory is taken for it. It takes one answer, before the
 * receiver returns; any other throws {@link IllegalStateException}.
 *
 * @param <P> what stands for a peer
 */
public interface Offer<P> {
    /** Returns who offers. */
    P peer();

    /** Returns the number of bytes, which is within the limit that the receiver was registered with. */
    long size();

    /** Aborts the transfer. The peer sees {@code reason}, cut to 255 bytes of UTF-8. */
    void refuse(String reason);
}
