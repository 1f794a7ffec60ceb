package io.tickwire.sim;

import java.net.InetSocketAddress;
import org.agrona.DirectBuffer;

/** A datagram on a {@link Link}. It is valid only during the call that lends it; {@link #copy()} keeps it. */
public interface SimDatagram {
    /** Returns the source, as the receiver sees it. */
    InetSocketAddress from();

    /** Returns the destination. */
    InetSocketAddress to();

    /** Returns exactly the UDP payload. */
    DirectBuffer buffer();

    /** Returns the length of the UDP payload. */
    int length();

    /** Returns the length with the IP and UDP headers: 28 more for IPv4, 48 for IPv6. */
    int ipBytes();

    /** Returns when it entered the link or left it, whichever it did last. */
    long timeNs();

    /** Returns a new array with the payload. */
    byte[] toBytes();

    /** Returns a copy that stays valid. */
    SimDatagram copy();
}
