package io.tickwire.gateway;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.DatagramPacket;
import java.net.InetSocketAddress;

/**
 * A server at a known address. Each player gets a UDP socket, so the server needs no setting and sees the gateway's IP.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
final class DirectBackend implements Backend {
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

        PlayerSocket(PlayerSession player) {
            this.player = player;
            ChannelFuture connected = transport.udp().handler(this).connect(server);
            channel = connected.channel();
            flush = transport.flushOf(channel);
            connected.addListener(done -> {
                if (!done.isSuccess()) {
                    player.close(GatewayCount.REFUSED_SERVER_AWAY);
                }
            });
        }

        @Override
        public void send(ByteBuf datagram) {
            if (channel.isActive() && channel.isWritable()) {
                flush.write(datagram.retain());
            } else {
                counters.increment(GatewayCount.DROPPED_SOCKET);
            }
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
