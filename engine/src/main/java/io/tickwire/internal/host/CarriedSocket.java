package io.tickwire.internal.host;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A socket whose datagrams travel inside something else, and so has none of a UDP port's other abilities. */
public interface CarriedSocket extends Socket {
    @Override
    default Optional<String> connect(InetSocketAddress peer) {
        return Optional.of("this socket cannot choose its peer");
    }

    @Override
    default void disconnect() {}

    @Override
    default boolean takeRefusal() {
        return false;
    }

    @Override
    default void enableBroadcast() throws IOException {
        throw new IOException("this socket cannot broadcast");
    }

    @Override
    default void joinGroup(InetAddress group) throws IOException {
        throw new IOException("this socket cannot join a group");
    }
}
