package io.tickwire.internal.host;

/** Takes the datagrams of one socket, on the agent. */
@FunctionalInterface
public interface Receiver {
    /** Takes a datagram, which it may overwrite. The object and everything in it are reused after the call. */
    void onDatagram(Datagram datagram);
}
