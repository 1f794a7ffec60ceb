package io.tickwire.gateway;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.DatagramPacket;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.codec.session.StreamNotice;
import io.tickwire.internal.host.Carriage;
import java.net.InetSocketAddress;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A server at a known address. Each player gets a UDP socket, so the server needs no setting and sees the gateway's IP.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
final class DirectBackend implements Backend {
    private static final int NOTICE_PERIOD_DATAGRAMS = 256;

    private final UnsafeBuffer header = new UnsafeBuffer(new byte[SessionHeader.BYTES]);
    private final InetSocketAddress server;
    private final Transport transport;
    private final GatewayCounters counters;

    DirectBackend(InetSocketAddress server, Transport transport, GatewayCounters counters) {
        this.server = server;
        this.transport = transport;
        this.counters = counters;
    }

    @Override
    public boolean isPresent() {
        return true;
    }

    @Override
    public Link open(PlayerSession player) {
        return new PlayerSocket(player);
    }

    private final class PlayerSocket extends SimpleChannelInboundHandler<DatagramPacket> implements Link {
        private final PlayerSession player;
        private final Channel channel;
        private final Transport.Flush flush;
        private long sent;

        PlayerSocket(PlayerSession player) {
            this.player = player;
            ChannelFuture connected = transport.udp().handler(this).connect(server);
            channel = connected.channel();
            flush = transport.flushOf(channel);
            connected.addListener(done -> {
                if (!done.isSuccess()) {
                    // With no descriptor left, Netty reports this on a thread of its own.
                    transport.loop.execute(() -> player.close(GatewayCount.REFUSED_SERVER_AWAY));
                }
            });
        }

        @Override
        public void send(ByteBuf datagram) {
            if (channel.isActive() && channel.isWritable()) {
                ByteBuf notice = noticeFor(datagram);
                flush.write(datagram.retain());
                if (notice != null) {
                    flush.write(notice);
                }
            } else {
                counters.increment(GatewayCount.DROPPED_SOCKET);
            }
        }

        /**
         * Notices come often at first, since a server that the player has moved to heeds none until it has followed.
         */
        private @Nullable ByteBuf noticeFor(ByteBuf datagram) {
            if (player.carriage != Carriage.WEBSOCKET || datagram.readableBytes() < SessionHeader.BYTES) {
                return null;
            }
            datagram.getBytes(datagram.readerIndex(), header.byteArray());
            if (!SessionHeader.matches(header) || (Long.bitCount(++sent) > 1 && sent % NOTICE_PERIOD_DATAGRAMS != 0)) {
                return null;
            }
            StreamNotice.write(header, SessionHeader.connectionId(header));
            return channel.alloc()
                    .directBuffer(StreamNotice.BYTES)
                    .writeBytes(header.byteArray(), 0, StreamNotice.BYTES);
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, DatagramPacket packet) {
            player.toPlayer(packet.content());
        }

        /** The server's port is closed. It may be restarting, and the player's own timeout decides. */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            counters.increment(GatewayCount.DROPPED_SERVER_AWAY);
        }

        @Override
        public void close() {
            if (channel.isRegistered()) {
                channel.flush().close();
            }
        }
    }
}
