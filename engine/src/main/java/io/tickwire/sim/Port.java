package io.tickwire.sim;

import io.tickwire.internal.host.Address;
import java.util.ArrayList;
import java.util.List;

/** A bound port of a host, as the host's kernel and its NAT see it. */
abstract class Port {
    final List<Address> groups = new ArrayList<>();

    /** What the socket believes. */
    int number;

    /** What peers see: the same, until a NAT rebinds. */
    int publicNumber;

    /** Whether the port is forwarded, so that a NAT leaves it alone. */
    boolean fixed;

    boolean open;

    /** Takes a datagram that has arrived, and releases it in time. */
    abstract void accept(Parcel parcel);
}
