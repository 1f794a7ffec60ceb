package io.tickwire;

/**
 * A server's request that this client go on at another server. Answer it before {@link Handler#onRedirect} returns; one
 * that is left unanswered is declined. A second or late answer throws {@link IllegalStateException}.
 */
public interface Redirect {
    /** Returns the ticket that the server sent. */
    Ticket ticket();

    /** Follows the ticket, with no join payload. */
    default Connection follow() {
        return follow(ticket(), new byte[0]);
    }

    /**
     * Starts to connect, as {@link Endpoint#connect} does. The new connection has the old one's attachment and room,
     * and play goes on over the old one meanwhile.
     *
     * <p>Send on the new connection from its {@link Handler#onOpen} on. The old one then closes, delivers what either
     * end had queued, and ends as {@link CloseReason.Cause#REDIRECTED}. If the new one gets {@link Handler#onClose}
     * instead, the old one stays and its server is told why. Closing the old one, or a kick, gives the new one up.
     *
     * @param ticket {@link #ticket()}, or a copy with another address
     */
    Connection follow(Ticket ticket, byte[] joinPayload);

    /** Stays with the old server, which sees {@code reason}. */
    void decline(String reason);
}
