package io.tickwire.unconnected;

import java.net.InetSocketAddress;
import java.time.Duration;

/** A server that answered {@link Unconnected#discover}. Immutable. */
public interface DiscoveredServer {
    /** Returns the address that the answer came from, which is the one to connect to. */
    InetSocketAddress address();

    /** Returns the shortest round trip measured. */
    Duration ping();

    /** Returns a copy of what the server advertises. Anyone can answer, so escape it before showing it. */
    byte[] description();
}
