package io.tickwire.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.ResourceLeakDetector;
import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Limits;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A server and its clients on loopback. Closing it proves that no buffer and no thread is left. */
final class Rig implements AutoCloseable {
    enum Transport {
        TCP,
        TICKWIRE,
        TICKWIRE_THROUGH_LOSS
    }

    static final io.tickwire.Channel STREAM = io.tickwire.Channel.reliable("stream");
    static final io.tickwire.Channel STATE = io.tickwire.Channel.latest("state");
    static final io.tickwire.Channel CHAT = io.tickwire.Channel.reliable("chat");
    static final Protocol PROTOCOL = Protocol.of("netty/1", STATE, STREAM, CHAT);
    static final int MAX_MESSAGE_BYTES = 20_000;
    static final int WAIT_SECONDS = 30;
    static final Key KEY = Key.insecureFromSeed(1);
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    static {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        Leaks.watch();
    }

    @SuppressWarnings("deprecation") // Netty 4.1 has no other way.
    final EventLoopGroup group = new NioEventLoopGroup(2);

    final Endpoint.Builder serverEndpoint = builder().key(KEY);
    final Endpoint.Builder clientEndpoint = builder();
    final ServerBootstrap server = new ServerBootstrap().group(group);
    final Bootstrap client = new Bootstrap().group(group);
    final BlockingQueue<Peer> accepted = new LinkedBlockingQueue<>();
    Channel listener;
    InetSocketAddress address;
    /** Puts later Tickwire clients behind a link of this rate. */
    int linkBytesPerSecond;

    private final Transport transport;
    /** Unpooled, so that its count of bytes in use is exact. */
    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);

    private final List<Relay> relays = new ArrayList<>();

    Rig(Transport transport) {
        this.transport = transport;
        if (transport == Transport.TCP) {
            server.channel(NioServerSocketChannel.class);
            client.channel(NioSocketChannel.class);
        } else {
            server.channelFactory(TickwireServerChannel.factory(serverEndpoint));
            client.channelFactory(TickwireChannel.factory(clientEndpoint))
                    .option(
                            TickwireChannel.TICKET,
                            Ticket.pinned(new InetSocketAddress("127.0.0.1", 1), KEY.publicKey()));
        }
        server.childOption(ChannelOption.ALLOCATOR, allocator);
        client.option(ChannelOption.ALLOCATOR, allocator);
    }

    static Endpoint.Builder builder() {
        return Endpoint.builder(PROTOCOL)
                .set(Limits.MAX_MESSAGE_BYTES, MAX_MESSAGE_BYTES)
                .set(Limits.WINDOW_BLOCKS, 256);
    }

    Rig listen() throws Exception {
        return listen(List::of);
    }

    Rig listen(Supplier<List<ChannelHandler>> handlers) throws Exception {
        server.childHandler(new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                Peer peer = new Peer(handlers.get());
                peer.attach(channel);
                accepted.add(peer);
            }
        });
        listener = done(server.bind(ANY_PORT)).sync().channel();
        address = (InetSocketAddress) listener.localAddress();
        return this;
    }

    ChannelFuture dial(Peer peer) throws Exception {
        InetSocketAddress target = address;
        if (transport == Transport.TICKWIRE_THROUGH_LOSS
                || (transport == Transport.TICKWIRE && linkBytesPerSecond > 0)) {
            relays.add(new Relay(address, transport == Transport.TICKWIRE_THROUGH_LOSS, linkBytesPerSecond));
            target = relays.get(relays.size() - 1).address();
        }
        return client.clone()
                .handler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        peer.attach(channel);
                    }
                })
                .connect(target);
    }

    Peer connect(List<ChannelHandler> handlers) throws Exception {
        Peer peer = new Peer(handlers);
        done(dial(peer)).sync();
        return peer;
    }

    Peer connect() throws Exception {
        return connect(List.of());
    }

    Peer nextAccepted() throws InterruptedException {
        Peer peer = accepted.poll(WAIT_SECONDS, SECONDS);
        assertThat(peer).as("an accepted channel").isNotNull();
        return peer;
    }

    /** Takes the network from the clients that are behind a link. */
    void cutLinks() {
        relays.forEach(Relay::cut);
    }

    /** Returns seeded bytes, one to a character. */
    static String noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }

    /** Gives something that must not happen the time to. */
    static void pause() throws InterruptedException {
        Thread.sleep(150);
    }

    long droppedDatagrams() {
        return relays.stream().mapToLong(Relay::dropped).sum();
    }

    static ChannelFuture done(ChannelFuture future) throws InterruptedException {
        assertThat(future.await(WAIT_SECONDS, SECONDS)).as("done in time").isTrue();
        return future;
    }

    static void await(String what, BooleanSupplier condition) {
        long deadlineNs = System.nanoTime() + SECONDS.toNanos(WAIT_SECONDS);
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadlineNs)
                    .as("time beyond the wait for %s", what)
                    .isNegative();
            LockSupport.parkNanos(2_000_000);
        }
    }

    static long threads(String names) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches(names))
                .count();
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, WAIT_SECONDS, SECONDS).syncUninterruptibly();
        await("the transport's threads to end", () -> threads("tickwire-(netty|agent)") == 0);
        relays.forEach(Relay::close);
        assertThat(allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory())
                .as("bytes of buffers that were never released")
                .isZero();
        assertThat(Leaks.collect()).isEmpty();
    }
}
