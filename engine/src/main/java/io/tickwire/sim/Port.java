package io.tickwire.sim;

import io.tickwire.internal.host.Address;
import java.util.ArrayList;
import java.util.List;

/** A bound port of a host, as the host's kernel and its NAT see it. */
abstract class Port {
    final List<Address> groups = new ArrayList<>();

    /** The port number that the socket was bound to. */
    int number;

    /** The port number that peers see. It differs from the bound one after a NAT has rebound it. */
    int publicNumber;

    /** Whether the port is forwarded, so that a NAT leaves it alone. */
    boolean fixed;

    boolean open;

    /** Takes over a datagram that has arrived. The port must release it once it has been read or dropped. */
    abstract void accept(PooledDatagram packet);

    /** Takes an ICMP "port unreachable" from a peer. */
    void onRefusedBy(Address peer) {}
}
