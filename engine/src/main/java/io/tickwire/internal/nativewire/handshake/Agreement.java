package io.tickwire.internal.nativewire.handshake;

import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.security.cipher.Protection;

/**
 * The outcome of a handshake.
 *
 * @param localId the connection id on datagrams to this end
 * @param remoteId the connection id on datagrams to the peer
 * @param route the proven way to the peer, which the session now owns
 * @param datagramBytes the datagram size that crossed the path both ways
 * @param rttNs a round-trip time measured in the handshake, or 0
 */
public record Agreement(
        int localId,
        int remoteId,
        Route route,
        Protection protection,
        int datagramBytes,
        Terms peerTerms,
        Capabilities capabilities,
        long rttNs) {}
