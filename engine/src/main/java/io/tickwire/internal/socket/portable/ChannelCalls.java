package io.tickwire.internal.socket.portable;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import org.jspecify.annotations.Nullable;

/**
 * The channel operations in which tests plant faults. A selector takes only the JDK's own channels, so a test cannot
 * subclass one.
 */
public interface ChannelCalls {
    ChannelCalls DIRECT = new ChannelCalls() {};

    default void bind(DatagramChannel channel, InetSocketAddress address) throws IOException {
        channel.bind(address);
    }

    default @Nullable SocketAddress receive(DatagramChannel channel, ByteBuffer into) throws IOException {
        return channel.receive(into);
    }

    default int send(DatagramChannel channel, ByteBuffer from, SocketAddress to) throws IOException {
        return channel.send(from, to);
    }
}
