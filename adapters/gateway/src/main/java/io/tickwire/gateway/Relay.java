package io.tickwire.gateway;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.DatagramPacket;
import io.tickwire.TunnelKey;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.codec.session.PathFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.security.cipher.Aead;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.tunnel.TunnelAcceptor;
import io.tickwire.internal.tunnel.TunnelFrame;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A server that dials in, and the public UDP port that it shares with its players. The server can send only to those
 * who have lately spoken to it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
final class Relay extends SimpleChannelInboundHandler<DatagramPacket> implements Backend {
    /** A server sends more than this on a connection only to an address that has been proven to it. */
    private static final int CHALLENGE_BYTES = SessionHeader.BYTES + PathFrame.BYTES + Aead.TAG_BYTES;

    /** Nothing tells that a UDP player has left. One who is only quiet becomes a stranger, and loses nothing. */
    private static final long UDP_IDLE_NS = 5 * Time.SECOND_NS;

    private final Sessions sessions;
    private final Strangers strangers;
    private final GatewayCounters counters;
    private final Transport transport;
    private final TunnelAcceptor tunnel;
    private final Map<Carriage, Map<Address, PlayerSession>> players = new EnumMap<>(Carriage.class);
    private final Address sender = new Address();
    private final Address player = new Address();
    private final byte[] frameBytes = new byte[TunnelFrame.MAX_PAYLOAD_BYTES + TunnelFrame.OVERHEAD_BYTES];
    private final UnsafeBuffer frame = new UnsafeBuffer(frameBytes);
    private @Nullable Channel port;
    private Transport.@Nullable Flush flush;

    Relay(TunnelKey key, Sessions sessions, Strangers strangers, Transport transport) {
        this.sessions = sessions;
        this.strangers = strangers;
        this.transport = transport;
        counters = sessions.counters;
        tunnel = new TunnelAcceptor(key, new SecureRandom(), this::sendSignal);
        for (Carriage carriage : Carriage.values()) {
            players.put(carriage, new HashMap<>());
        }
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        port = context.channel();
        flush = transport.flushOf(context.channel());
    }

    @Override
    public boolean isPresent() {
        return tunnel.isOpen(sessions.nowNs());
    }

    @Override
    public Link open(PlayerSession session) {
        Address key = new Address();
        setUnscoped(key, session.address);
        PlayerSession earlier = playersOn(session.carriage).put(key, session);
        if (earlier != null) {
            earlier.close(); // The server could not tell the two apart.
        }
        return new Link() {
            @Override
            public void send(ByteBuf datagram) {
                toServer(session.carriage, key, datagram);
            }

            @Override
            public void close() {
                playersOn(session.carriage).remove(key, session);
            }
        };
    }

    private Map<Address, PlayerSession> playersOn(Carriage carriage) {
        return requireNonNull(players.get(carriage));
    }

    /** The tunnel's header has no room for an interface. */
    private static void setUnscoped(Address key, InetSocketAddress address) {
        key.set(address);
        key.set(key.high(), key.low(), key.port(), 0);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, DatagramPacket packet) {
        ByteBuf datagram = packet.content();
        if (!datagram.isReadable() || packet.sender().getPort() == 0) {
            counters.increment(GatewayCount.DROPPED_MALFORMED);
        } else if (datagram.readableBytes() > frameBytes.length) {
            counters.increment(GatewayCount.DROPPED_TOO_LARGE);
        } else if (TunnelFrame.isTunnels(firstByte(datagram))) {
            fromServer(datagram, packet.sender());
        } else {
            setUnscoped(player, packet.sender());
            PlayerSession session = playersOn(Carriage.UDP).get(player);
            if (session != null) {
                session.toServer(datagram);
            } else {
                fromStranger(datagram, packet.sender());
            }
        }
    }

    private static int firstByte(ByteBuf datagram) {
        return datagram.getUnsignedByte(datagram.readerIndex());
    }

    private void fromStranger(ByteBuf datagram, InetSocketAddress from) {
        long nowNs = sessions.nowNs();
        if (sessions.isDraining() && (byte) firstByte(datagram) == PacketType.HELLO.code()) {
            counters.increment(GatewayCount.REFUSED_DRAINING);
        } else if (!strangers.charge(player, datagram.readableBytes(), nowNs)) {
            counters.increment(GatewayCount.DROPPED_RATE);
        } else {
            strangers.remember(this, from, nowNs);
            counters.increment(GatewayCount.DATAGRAMS_UP);
            counters.add(GatewayCount.BYTES_UP, datagram.readableBytes());
            toServer(Carriage.UDP, player, datagram);
        }
    }

    private void toServer(Carriage carriage, Address from, ByteBuf datagram) {
        int bytes = datagram.readableBytes();
        if (!isPresent()) {
            counters.increment(GatewayCount.DROPPED_SERVER_AWAY);
        } else if (bytes > TunnelFrame.MAX_PAYLOAD_BYTES) {
            counters.increment(GatewayCount.DROPPED_TOO_LARGE);
        } else {
            frame.wrap(frameBytes);
            TunnelFrame.writePlayer(frame, carriage, from);
            datagram.getBytes(datagram.readerIndex(), frameBytes, TunnelFrame.HEADER_BYTES, bytes);
            int length = tunnel.seal(frame, bytes);
            send(
                    buffer(length).writeBytes(frameBytes, 0, length),
                    tunnel.server().toSocketAddress());
        }
    }

    private void fromServer(ByteBuf datagram, InetSocketAddress from) {
        datagram.getBytes(datagram.readerIndex(), frameBytes, 0, datagram.readableBytes());
        frame.wrap(frameBytes, 0, datagram.readableBytes());
        sender.set(from);
        switch (tunnel.onDatagram(frame, sender, sessions.nowNs())) {
            case FOR_PLAYER ->
                toPlayer(datagram.writerIndex(datagram.writerIndex() - Aead.TAG_BYTES)
                        .skipBytes(TunnelFrame.HEADER_BYTES));
            case OPENED -> counters.increment(GatewayCount.TUNNEL_OPENED);
            case TAKEN -> counters.increment(GatewayCount.TUNNEL_TAKEN);
            case FORGED -> counters.increment(GatewayCount.TUNNEL_FORGED);
            case REPLAYED -> counters.increment(GatewayCount.TUNNEL_REPLAYED);
            case HANDLED -> {}
        }
    }

    private void toPlayer(ByteBuf datagram) {
        Carriage carriage = TunnelFrame.readPlayer(frame, player);
        PlayerSession session = playersOn(carriage).get(player);
        if (session != null) {
            session.toPlayer(datagram);
        } else if (carriage == Carriage.UDP
                && strangers.spokeLately(this, player.toSocketAddress(), sessions.nowNs())) {
            toStranger(datagram, player.toSocketAddress());
        } else {
            counters.increment(GatewayCount.DROPPED_UNKNOWN_PLAYER);
        }
    }

    private void toStranger(ByteBuf datagram, InetSocketAddress address) {
        frame.wrap(frameBytes, TunnelFrame.HEADER_BYTES, datagram.readableBytes());
        if (frame.capacity() > CHALLENGE_BYTES && SessionHeader.matches(frame)) {
            Quotas.Share share = sessions.admit(address);
            if (share != null) {
                UdpSession session = sessions.add(new UdpSession(share, address));
                session.attach(this);
                session.toPlayer(datagram);
            }
        } else if (forward(datagram, address)) {
            counters.increment(GatewayCount.DATAGRAMS_DOWN);
            counters.add(GatewayCount.BYTES_DOWN, datagram.readableBytes());
        }
    }

    private boolean forward(ByteBuf datagram, InetSocketAddress to) {
        int bytes = datagram.readableBytes();
        return send(buffer(bytes).writeBytes(datagram, datagram.readerIndex(), bytes), to);
    }

    private void sendSignal(Address to, DirectBuffer datagram, int length) {
        byte[] bytes = new byte[length];
        datagram.getBytes(0, bytes);
        send(buffer(length).writeBytes(bytes), to.toSocketAddress());
    }

    private ByteBuf buffer(int bytes) {
        return requireNonNull(port).alloc().directBuffer(bytes);
    }

    private boolean send(ByteBuf datagram, InetSocketAddress to) {
        if (!requireNonNull(port).isWritable()) {
            datagram.release();
            counters.increment(GatewayCount.DROPPED_SOCKET);
            return false;
        }
        requireNonNull(flush).write(new DatagramPacket(datagram, to));
        return true;
    }

    @Override
    public void close() {
        strangers.forget(this);
        requireNonNull(port).flush().close();
    }

    private final class UdpSession extends PlayerSession {
        UdpSession(Quotas.Share share, InetSocketAddress address) {
            super(Relay.this.sessions, share, address, Carriage.UDP);
        }

        @Override
        boolean write(ByteBuf datagram) {
            return forward(datagram, address);
        }

        @Override
        void onSweep(long nowNs) {
            if (nowNs - quietSinceNs() > Math.min(UDP_IDLE_NS, sessions.idleTimeoutNs)) {
                close();
            }
        }

        @Override
        void disconnect() {
            strangers.remember(Relay.this, address, playerSpokeNs());
        }
    }
}
