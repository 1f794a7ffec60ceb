package io.tickwire.internal.udt;

import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.stats.LiveStats;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * What the parts of one UDT session are handed.
 *
 * @param terms what the handshake settled
 * @param path the way to the peer, which never changes on this wire
 * @param stats where they count
 * @param buffer where a packet is written
 * @param output what sends it
 */
record UdtLink(UdtTerms terms, NetworkPath path, LiveStats stats, UnsafeBuffer buffer, Output output) {
    /** Sends the packet in the buffer, and tells whether the host took it. */
    interface Output {
        boolean send(int bytes, long nowNs);
    }
}
