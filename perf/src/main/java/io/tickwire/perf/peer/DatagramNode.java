package io.tickwire.perf.peer;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Sockets for the transports that bring none: one for a server, and a connected one for each client. */
abstract class DatagramNode<L extends DatagramNode.DatagramLink> implements Node {
    /** A link that is handed the datagrams of its peer. */
    interface DatagramLink extends Outlet {
        void deliverTo(Inbox inbox);

        void onDatagram(ByteBuffer datagram) throws IOException;
    }

    /** The way to one peer. */
    interface Wire {
        void send(ByteBuffer datagram) throws IOException;
    }

    private static final int READS_PER_POLL = 64;

    final Setup setup;
    final Unflushed unflushed = new Unflushed();
    final List<L> links = new ArrayList<>();
    private final ByteBuffer datagram = ByteBuffer.allocateDirect(Setup.DATAGRAM_BYTES);
    private final Readiness readiness;
    private final int readBudget;
    private long datagramsReceived;

    DatagramNode(Setup setup, int waitMs) throws IOException {
        this.setup = setup;
        this.readiness = new Readiness(waitMs);
        this.readBudget = switch (setup.exchange()) {
            case GAME_LOOP -> Integer.MAX_VALUE;
            // A lone ping is answered before the socket is asked for more.
            case ECHO -> setup.connections() == 1 ? 1 : READS_PER_POLL;
            case STREAM, ONE_WAY, TICK -> READS_PER_POLL;
        };
    }

    /** Makes a link whose peer sends messages of a size, or of {@link Setup#FULL}. */
    abstract L newLink(Wire wire, int inboundBytes);

    @Override
    public List<Integer> listen(Function<Outlet, Inbox> acceptor) throws IOException {
        DatagramChannel channel = openChannel();
        Map<SocketAddress, L> bySender = new HashMap<>();
        Function<SocketAddress, L> accept = sender -> {
            L link = newLink(bytes -> channel.send(bytes, sender), setup.messageBytes());
            link.deliverTo(acceptor.apply(link));
            links.add(link);
            return link;
        };
        readiness.add(channel, SelectionKey.OP_READ, () -> {
            SocketAddress sender;
            for (int i = 0; i < readBudget && (sender = channel.receive(datagram.clear())) != null; i++) {
                deliver(bySender.computeIfAbsent(sender, accept));
            }
        });
        return List.of(channel.socket().getLocalPort());
    }

    @Override
    public Outlet connect(List<InetSocketAddress> server, Inbox inbox) throws IOException {
        DatagramChannel channel = openChannel().connect(server.get(0));
        L link = newLink(channel::write, setup.downBytes());
        link.deliverTo(inbox);
        links.add(link);
        int budget = setup.streams() ? readBudget : 1;
        readiness.add(channel, SelectionKey.OP_READ, () -> {
            for (int i = 0; i < budget && channel.read(datagram.clear()) > 0; i++) {
                deliver(link);
            }
        });
        return link;
    }

    private void deliver(L link) throws IOException {
        datagramsReceived++;
        link.onDatagram(datagram.flip());
    }

    private static DatagramChannel openChannel() throws IOException {
        return DatagramChannel.open(StandardProtocolFamily.INET)
                .setOption(StandardSocketOptions.SO_RCVBUF, Setup.SOCKET_BUFFER_BYTES)
                .setOption(StandardSocketOptions.SO_SNDBUF, Setup.SOCKET_BUFFER_BYTES)
                .bind(Setup.anyLoopbackPort());
    }

    @Override
    public void poll(boolean idle) throws IOException {
        readiness.poll(idle);
    }

    @Override
    public void flush() throws IOException {
        unflushed.flush();
    }

    @Override
    public long datagramsReceived() {
        return datagramsReceived;
    }

    @Override
    public void close() throws IOException {
        readiness.close();
    }
}
