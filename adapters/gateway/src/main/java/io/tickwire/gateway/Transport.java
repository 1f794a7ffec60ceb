package io.tickwire.gateway;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.unix.RawUnixChannelOption;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tickwire.internal.host.SocketErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;

/** The gateway's one thread and its sockets: epoll on Linux, and NIO elsewhere. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
final class Transport {
    /** More than any datagram that is carried, so that one which was cut short shows as too large. */
    private static final int READ_BYTES = 2048;

    private static final int READS_PER_CALL = 16;
    private static final int SHARED_BUFFER_BYTES = 4 << 20;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_CONGESTION = 13;

    private final boolean epoll = Epoll.isAvailable();
    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(
            1,
            new DefaultThreadFactory("tickwire-gateway", true),
            epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    final EventLoop loop = group.next();

    /** Returns a socket for one player. */
    Bootstrap udp() {
        return new Bootstrap()
                .group(loop)
                .channel(epoll ? EpollDatagramChannel.class : NioDatagramChannel.class)
                .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .option(ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(READ_BYTES));
    }

    /** Returns a socket for many players, which reads in batches where it can. */
    Bootstrap sharedUdp() {
        Bootstrap udp = udp().option(ChannelOption.SO_RCVBUF, SHARED_BUFFER_BYTES)
                .option(ChannelOption.SO_SNDBUF, SHARED_BUFFER_BYTES)
                .option(
                        ChannelOption.WRITE_BUFFER_WATER_MARK,
                        new WriteBufferWaterMark(SHARED_BUFFER_BYTES / 2, SHARED_BUFFER_BYTES))
                .option(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new FixedRecvByteBufAllocator(READ_BYTES * (epoll ? READS_PER_CALL : 1))
                                .maxMessagesPerRead(READS_PER_CALL));
        return epoll ? udp.option(EpollChannelOption.MAX_DATAGRAM_PAYLOAD_SIZE, READ_BYTES) : udp;
    }

    ServerBootstrap tcp() {
        return new ServerBootstrap()
                .group(loop)
                .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .childOption(ChannelOption.TCP_NODELAY, true);
    }

    /** Has a listening socket's connections use BBR, and tells whether the system agreed. */
    boolean useBbr(Channel listener) {
        byte[] name = "bbr".getBytes(StandardCharsets.US_ASCII);
        try {
            return epoll
                    && listener.config()
                            .setOption(
                                    new RawUnixChannelOption(
                                            "TCP_CONGESTION", IPPROTO_TCP, TCP_CONGESTION, name.length),
                                    ByteBuffer.allocateDirect(name.length)
                                            .put(name)
                                            .flip());
        } catch (ChannelException refused) {
            return false;
        }
    }

    /** Waits for a bind, off the gateway's thread. */
    static Channel bound(ChannelFuture bind, InetSocketAddress address) {
        if (!bind.awaitUninterruptibly().isSuccess()) {
            IOException failure = SocketErrors.cannotBind(
                    address, new IOException(bind.cause().getMessage(), bind.cause()));
            throw new UncheckedIOException(failure.getMessage(), failure);
        }
        return bind.channel();
    }

    Flush flushOf(Channel channel) {
        return new Flush(channel);
    }

    void close() {
        group.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    /** Writes to a channel, and flushes it once, after all sockets that are ready have been read. */
    final class Flush implements Runnable {
        private final Channel channel;
        private boolean due;

        private Flush(Channel channel) {
            this.channel = channel;
        }

        void write(Object message) {
            channel.write(message, channel.voidPromise());
            request();
        }

        void request() {
            if (!due && !loop.isShuttingDown()) {
                due = true;
                loop.execute(this);
            }
        }

        @Override
        public void run() {
            due = false;
            channel.flush();
        }
    }
}
