package io.tickwire.udt;

import io.tickwire.sim.LiveLink;
import io.tickwire.sim.SimDatagram;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import org.agrona.concurrent.UnsafeBuffer;

/** Carries one client's datagrams to a server and back over two impaired links, whenever it is polled. */
final class Relay implements AutoCloseable {
    final LiveLink up = new LiveLink(1, System.nanoTime(), this::forward);
    final LiveLink down = new LiveLink(2, System.nanoTime(), this::forward);

    private final DatagramChannel socket = DatagramChannel.open().bind(new InetSocketAddress("127.0.0.1", 0));
    private final ByteBuffer bytes = ByteBuffer.allocate(2048);
    private final InetSocketAddress server;
    private InetSocketAddress client;

    Relay(InetSocketAddress server) throws IOException {
        this.server = server;
        socket.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 22).configureBlocking(false);
    }

    InetSocketAddress address() throws IOException {
        return (InetSocketAddress) socket.getLocalAddress();
    }

    void poll() throws IOException {
        while (socket.receive(bytes.clear()) instanceof InetSocketAddress from) {
            boolean upward = !from.equals(server);
            client = upward ? from : client;
            (upward ? up : down)
                    .offer(
                            System.nanoTime(),
                            from,
                            upward ? server : client,
                            new UnsafeBuffer(bytes),
                            0,
                            bytes.position());
        }
        up.poll(System.nanoTime());
        down.poll(System.nanoTime());
    }

    private void forward(SimDatagram datagram) {
        try {
            socket.send(ByteBuffer.wrap(datagram.toBytes()), datagram.to());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
