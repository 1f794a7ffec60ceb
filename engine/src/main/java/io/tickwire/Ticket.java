package io.tickwire;

import java.net.InetSocketAddress;

/** Where a client connects, and whom it trusts there. */
public final class Ticket {
    private final InetSocketAddress address;

    private Ticket(InetSocketAddress address) {
        this.address = address;
    }

    /** Returns a ticket for a server that speaks without encryption. */
    public static Ticket plaintext(InetSocketAddress address) {
        return new Ticket(address);
    }

    /** Returns the server's address, which may be unresolved. */
    public InetSocketAddress address() {
        return address;
    }
}
