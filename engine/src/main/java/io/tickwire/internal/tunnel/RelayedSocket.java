package io.tickwire.internal.tunnel;

import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A server's way back to players whose datagrams came inside others. It only answers, and owns no port. */
abstract class RelayedSocket implements Socket {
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
    public final Optional<String> connect(InetSocketAddress peer) {
        return Optional.of("a relayed socket only answers");
    }

    @Override
    public final void disconnect() {}

    @Override
    public final boolean takeRefusal() {
        return false;
    }

    @Override
    public final void enableBroadcast() throws IOException {
        throw new IOException("a relayed socket cannot broadcast");
    }

    @Override
    public final void joinGroup(InetAddress group) throws IOException {
        throw new IOException("a relayed socket cannot join a group");
    }

    @Override
    public final void close() {}
}
