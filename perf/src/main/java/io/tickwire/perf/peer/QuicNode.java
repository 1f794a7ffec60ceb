package io.tickwire.perf.peer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.handler.codec.quic.EpollQuicUtils;
import io.netty.handler.codec.quic.QuicChannel;
import io.netty.handler.codec.quic.QuicChannelOption;
import io.netty.handler.codec.quic.QuicClientCodecBuilder;
import io.netty.handler.codec.quic.QuicCodecBuilder;
import io.netty.handler.codec.quic.QuicServerCodecBuilder;
import io.netty.handler.codec.quic.QuicSslContext;
import io.netty.handler.codec.quic.QuicSslContextBuilder;
import io.netty.handler.codec.quic.QuicStreamChannel;
import io.netty.handler.codec.quic.QuicStreamType;
import io.netty.handler.codec.quic.SegmentedDatagramPacketAllocator;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * Netty's QUIC (quiche, AES-GCM) on epoll, with one stream a connection. Streams use GSO and GRO.
 *
 * <p>The caller drives the event loop, so that no message changes threads, unless the loop has a thread of its own.
 * Then the caller is a game thread: Netty hands its writes to the loop, and what arrives comes back through a queue.
 */
final class QuicNode implements Node {
    private static final String ALPN = "bench";
    private static final int WINDOW_BYTES = 16 << 20;
    private static final int MAX_GSO_BYTES = 65_507;

    private final Setup setup;
    private final Unflushed unflushed = new Unflushed();
    private final Thread caller = Thread.currentThread();
    private final Queue<Runnable> forCaller = new ConcurrentLinkedQueue<>();
    private final EventLoopGroup loop;
    private final SegmentedDatagramPacketAllocator gso =
            EpollQuicUtils.newSegmentedAllocator(MAX_GSO_BYTES / Setup.DATAGRAM_BYTES);
    private final QuicSslContext clientTls = QuicSslContextBuilder.forClient()
            .trustManager(InsecureTrustManagerFactory.INSTANCE)
            .applicationProtocols(ALPN)
            .build();

    QuicNode(Setup setup, boolean ownThread) {
        this.setup = setup;
        loop = ownThread
                ? new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory())
                : new ManualIoEventLoop(caller, EpollIoHandler.newFactory());
    }

    @Override
    public List<Integer> listen(Function<Outlet, Inbox> acceptor) throws IOException {
        QuicSslContext tls = QuicSslContextBuilder.forServer(Certificates.selfSigned(), Certificates.PASSWORD)
                .applicationProtocols(ALPN)
                .build();
        Channel socket = bind(tuned(new QuicServerCodecBuilder())
                .sslContext(tls)
                .option(QuicChannelOption.SEGMENTED_DATAGRAM_PACKET_ALLOCATOR, gso)
                .streamHandler(new ChannelInitializer<QuicStreamChannel>() {
                    @Override
                    protected void initChannel(QuicStreamChannel stream) {
                        QuicLink link = new QuicLink(stream);
                        onCaller(() -> link.inbox = acceptor.apply(link));
                    }
                })
                .build());
        return List.of(((InetSocketAddress) socket.localAddress()).getPort());
    }

    @Override
    public Outlet connect(List<InetSocketAddress> server, Inbox inbox) {
        Channel socket =
                bind(tuned(new QuicClientCodecBuilder()).sslContext(clientTls).build());
        QuicChannel connection = await(QuicChannel.newBootstrap(socket)
                .option(QuicChannelOption.SEGMENTED_DATAGRAM_PACKET_ALLOCATOR, gso)
                .handler(new ChannelInboundHandlerAdapter())
                .remoteAddress(server.get(0))
                .connect());
        QuicLink link = new QuicLink(await(connection.createStream(QuicStreamType.BIDIRECTIONAL, null)));
        link.inbox = inbox;
        return link;
    }

    private static <B extends QuicCodecBuilder<B>> B tuned(B codec) {
        return codec.maxIdleTimeout(1, TimeUnit.MINUTES)
                .maxSendUdpPayloadSize(Setup.DATAGRAM_BYTES)
                .maxRecvUdpPayloadSize(Setup.DATAGRAM_BYTES)
                .initialMaxData(WINDOW_BYTES)
                .initialMaxStreamDataBidirectionalLocal(WINDOW_BYTES)
                .initialMaxStreamDataBidirectionalRemote(WINDOW_BYTES)
                .initialMaxStreamsBidirectional(1);
    }

    private Channel bind(ChannelHandler codec) {
        int readBytes = setup.streams() ? 1 << 16 : Setup.DATAGRAM_BYTES;
        var bound = new Bootstrap()
                .group(loop)
                .channel(EpollDatagramChannel.class)
                .option(ChannelOption.SO_RCVBUF, Setup.SOCKET_BUFFER_BYTES)
                .option(ChannelOption.SO_SNDBUF, Setup.SOCKET_BUFFER_BYTES)
                .option(EpollChannelOption.UDP_GRO, setup.streams())
                .option(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new FixedRecvByteBufAllocator(readBytes).maxMessagesPerRead(64))
                .handler(codec)
                .bind(Setup.anyLoopbackPort());
        await(bound);
        return bound.channel();
    }

    private <T> T await(Future<T> future) {
        while (loop instanceof ManualIoEventLoop manual && !future.isDone()) {
            manual.runNow();
        }
        return future.syncUninterruptibly().getNow();
    }

    private void onCaller(Runnable task) {
        if (loop instanceof ManualIoEventLoop) {
            task.run();
        } else {
            forCaller.add(task);
            LockSupport.unpark(caller);
        }
    }

    @Override
    public void poll(boolean idle) {
        if (!(loop instanceof ManualIoEventLoop manual)) {
            if (idle && forCaller.isEmpty()) {
                LockSupport.parkNanos(MILLISECONDS.toNanos(setup.waitForThreadMs()));
            }
            Runnable task = forCaller.poll();
            if (task != null) {
                task.run();
            }
        } else if (idle && setup.waitMs() > 0) {
            manual.run(MILLISECONDS.toNanos(setup.waitMs()));
        } else {
            manual.runNow();
        }
    }

    @Override
    public void flush() throws IOException {
        unflushed.flush();
    }

    @Override
    public void close() {
        await(loop.shutdownGracefully(0, 0, SECONDS));
    }

    private final class QuicLink extends StreamOutlet {
        private final QuicStreamChannel stream;
        private Inbox inbox = (buffer, offset, length) -> {};

        QuicLink(QuicStreamChannel stream) {
            super(setup, QuicNode.this.unflushed);
            this.stream = stream;
            stream.pipeline().addLast(new ChannelInboundHandlerAdapter() {
                @Override
                public void channelRead(ChannelHandlerContext context, Object bytes) {
                    onCaller(() -> read((ByteBuf) bytes));
                }
            });
        }

        private void read(ByteBuf bytes) {
            try {
                while (bytes.isReadable()) {
                    bytes.readBytes(in.limit(Math.min(in.capacity(), in.position() + bytes.readableBytes())));
                    deliver(inbox);
                }
                // An answer that is written during the read shares a datagram with the acknowledgement.
                if (setup.exchange() == Setup.Exchange.ECHO) {
                    flush();
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                bytes.release();
            }
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // A failed write shows as missing messages.
        void write(ByteBuffer bytes) {
            if (stream.isWritable()) {
                stream.writeAndFlush(
                        stream.alloc().directBuffer(bytes.remaining()).writeBytes(bytes));
            }
        }
    }
}
