package io.tickwire.internal.tunnel;

import io.tickwire.internal.host.CarriedSocket;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Receiver;

/** A server's way back to players whose datagrams came inside others. It only answers, and owns no port. */
abstract class RelayedSocket implements CarriedSocket {
    /** The player's datagram, whose route a subclass fills in. */
    final Datagram inner = new Datagram();

    private final Receiver receiver;

    RelayedSocket(Receiver receiver) {
        this.receiver = receiver;
    }

    final void deliver(Datagram outer, int offset, int length) {
        inner.route.socket(this);
        inner.buffer.wrap(outer.buffer, offset, length);
        inner.arrivalNs = outer.arrivalNs;
        inner.stamp = outer.stamp;
        inner.afterEmptySocket = outer.afterEmptySocket;
        receiver.onDatagram(inner);
    }

    @Override
    public final void close() {}
}
