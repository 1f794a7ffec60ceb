package io.tickwire.gateway;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.util.concurrent.Future;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.tunnel.ProxyHeader;
import io.tickwire.internal.tunnel.Subnets;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;

/** Takes the PROXY header off what listed balancers send, so that the rest of the gateway sees the player's address. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
final class BalancerHeaders {
    private static final int MAX_HEADER_BYTES = 1024;

    private final Subnets listed;
    private final Sessions sessions;
    private final int maxFlows;
    private final Address address = new Address();
    private final UnsafeBuffer view = new UnsafeBuffer(0, 0);

    BalancerHeaders(Subnets listed, Sessions sessions, int maxFlows) {
        this.listed = listed;
        this.sessions = sessions;
        this.maxFlows = maxFlows;
    }

    /** Calls {@code accept} with a new connection's player, at once or after its header. */
    void onConnection(SocketChannel tcp, Consumer<InetSocketAddress> accept) {
        address.set(tcp.remoteAddress());
        if (listed.contain(address)) {
            tcp.pipeline().addLast(new StreamHeader(tcp, accept));
        } else {
            accept.accept(tcp.remoteAddress());
        }
    }

    void addTo(Channel udp) {
        if (!listed.isEmpty()) {
            udp.pipeline().addFirst(new DatagramHeaders());
        }
    }

    private final class StreamHeader extends ByteToMessageDecoder {
        private final SocketChannel tcp;
        private final Consumer<InetSocketAddress> accept;
        private final Future<?> timeout;

        StreamHeader(SocketChannel tcp, Consumer<InetSocketAddress> accept) {
            this.tcp = tcp;
            this.accept = accept;
            timeout = tcp.eventLoop().schedule(this::refuse, sessions.handshakeTimeoutNs, TimeUnit.NANOSECONDS);
        }

        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            view.wrap(ByteBufUtil.getBytes(in, in.readerIndex(), Math.min(in.readableBytes(), MAX_HEADER_BYTES)));
            address.set(tcp.remoteAddress());
            int length = ProxyHeader.read(view, address);
            if (length != ProxyHeader.MALFORMED) {
                in.skipBytes(length);
                accept.accept(address.toSocketAddress());
                context.pipeline().remove(this);
            } else if (!isIncomplete()) {
                in.skipBytes(in.readableBytes());
                refuse();
            }
        }

        private boolean isIncomplete() {
            return view.capacity() < ProxyHeader.FIXED_BYTES
                    || (ProxyHeader.matches(view)
                            && ProxyHeader.length(view) > view.capacity()
                            && ProxyHeader.length(view) <= MAX_HEADER_BYTES);
        }

        private void refuse() {
            sessions.counters.increment(GatewayCount.REFUSED_PROXY_HEADER);
            tcp.close();
        }

        @Override
        protected void handlerRemoved0(ChannelHandlerContext context) {
            timeout.cancel(false);
        }

        /** Balancers check health by connecting and resetting. */
        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            tcp.close();
        }
    }

    private final class DatagramHeaders extends ChannelDuplexHandler {
        private final Map<InetSocketAddress, InetSocketAddress> balancerOf = new RecentMap<>(maxFlows);

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            DatagramPacket packet = (DatagramPacket) message;
            address.set(packet.sender());
            if (!listed.contain(address)) {
                context.fireChannelRead(packet);
                return;
            }
            ByteBuf bytes = packet.content();
            view.wrap(ByteBufUtil.getBytes(
                    bytes, bytes.readerIndex(), Math.min(bytes.readableBytes(), MAX_HEADER_BYTES)));
            int length = ProxyHeader.read(view, address);
            if (length == ProxyHeader.MALFORMED) {
                packet.release();
                sessions.counters.increment(GatewayCount.REFUSED_PROXY_HEADER);
            } else {
                balancerOf.put(address.toSocketAddress(), packet.sender());
                context.fireChannelRead(new DatagramPacket(
                        bytes.skipBytes(length).slice(), packet.recipient(), address.toSocketAddress()));
            }
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            DatagramPacket packet = (DatagramPacket) message;
            InetSocketAddress balancer = balancerOf.get(packet.recipient());
            context.write(balancer == null ? packet : new DatagramPacket(packet.content(), balancer), promise);
        }
    }
}
