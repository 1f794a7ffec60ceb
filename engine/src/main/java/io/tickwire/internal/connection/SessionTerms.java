package io.tickwire.internal.connection;

import io.tickwire.internal.send.Framing;

/**
 * What a handshake has settled, as far as every wire needs it.
 *
 * @param localId the connection id on datagrams to this end
 * @param framing how messages become blocks
 * @param firstSequence where every sequence starts
 * @param creditLimit the sequence below which each channel may send, until it is given more
 */
public record SessionTerms(int localId, Framing framing, long firstSequence, long creditLimit) {}
