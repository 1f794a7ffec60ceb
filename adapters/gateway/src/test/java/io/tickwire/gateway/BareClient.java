package io.tickwire.gateway;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketClientHandshaker;
import io.netty.handler.codec.http.websocketx.WebSocketClientHandshakerFactory;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketVersion;
import io.netty.handler.codec.http3.DefaultHttp3HeadersFrame;
import io.netty.handler.codec.http3.Http3;
import io.netty.handler.codec.http3.Http3ClientConnectionHandler;
import io.netty.handler.codec.http3.Http3DataFrame;
import io.netty.handler.codec.http3.Http3HeadersFrame;
import io.netty.handler.codec.http3.Http3RequestStreamInboundHandler;
import io.netty.handler.codec.quic.QuicChannel;
import io.netty.handler.codec.quic.QuicSslContextBuilder;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tickwire.GatewayAddress;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.socket.websocket.PinnedCertificates;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Function;

/** Sends and takes bare datagrams on one carrier, as a browser does. */
final class BareClient implements AutoCloseable {
    static final EventLoopGroup LOOP =
            new MultiThreadIoEventLoopGroup(1, new DefaultThreadFactory("clients", true), NioIoHandler.newFactory());

    /** The status of a connection that ended without an answer. */
    static final int CUT_OFF = 0;

    private static final int WAIT_SECONDS = 30;

    private final BlockingQueue<byte[]> received = new LinkedBlockingQueue<>();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private Function<ByteBuf, Object> framing = bytes -> bytes;
    private Channel socket;
    Channel channel;
    volatile Consumer<byte[]> listener = received::add;

    private BareClient() {}

    static BareClient udp(InetSocketAddress to) {
        BareClient client = new BareClient();
        client.socket = new Bootstrap()
                .group(LOOP)
                .channel(NioDatagramChannel.class)
                .handler(new SimpleChannelInboundHandler<DatagramPacket>() {
                    @Override
                    protected void channelRead0(ChannelHandlerContext context, DatagramPacket packet) {
                        client.listener.accept(ByteBufUtil.getBytes(packet.content()));
                    }
                })
                .connect(to)
                .syncUninterruptibly()
                .channel();
        client.channel = client.socket;
        client.status.complete(Sessions.OK);
        return client;
    }

    static BareClient open(Carriage carriage, GatewayAddress gateway) throws Exception {
        return open(carriage, gateway, null, null);
    }

    /**
     * Waits for the gateway's answer. {@code balancer} is a handler next to the socket, and may be null as the origin
     * may.
     */
    static BareClient open(Carriage carriage, GatewayAddress gateway, String origin, ChannelHandler balancer)
            throws Exception {
        BareClient client = new BareClient();
        PinnedCertificates trust = new PinnedCertificates(gateway.certificateHashes());
        ChannelHandler first = balancer == null ? new ChannelInboundHandlerAdapter() : balancer;
        if (carriage == Carriage.WEBSOCKET) {
            client.openWebSocket(gateway.url(), trust, origin, first);
        } else {
            client.openWebTransport(gateway.url(), trust, origin, first);
        }
        client.status.get(WAIT_SECONDS, SECONDS);
        return client;
    }

    private void openWebSocket(URI url, PinnedCertificates trust, String origin, ChannelHandler first)
            throws Exception {
        HttpHeaders headers =
                origin == null ? new DefaultHttpHeaders() : new DefaultHttpHeaders().set("Origin", origin);
        WebSocketClientHandshaker handshaker = WebSocketClientHandshakerFactory.newHandshaker(
                URI.create(url.toString().replaceFirst("https", "wss")),
                WebSocketVersion.V13,
                null,
                false,
                headers,
                1 << 16,
                true,
                false,
                -1,
                false,
                false);
        ChannelHandler reader = new SimpleChannelInboundHandler<Object>() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                handshaker.handshake(context.channel());
            }

            @Override
            protected void channelRead0(ChannelHandlerContext context, Object message) {
                if (message instanceof WebSocketFrame frame) {
                    listener.accept(ByteBufUtil.getBytes(frame.content()));
                } else if (message instanceof FullHttpResponse response
                        && response.status().code() == 101) {
                    handshaker.finishHandshake(context.channel(), response);
                    status.complete(Sessions.OK);
                } else {
                    status.complete(((FullHttpResponse) message).status().code());
                }
            }

            @Override
            public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                context.close();
            }
        };
        framing = BinaryWebSocketFrame::new;
        socket = new Bootstrap()
                .group(LOOP)
                .channel(NioSocketChannel.class)
                .handler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel tcp) throws Exception {
                        tcp.pipeline()
                                .addLast(
                                        first,
                                        SslContextBuilder.forClient()
                                                .trustManager(trust)
                                                .build()
                                                .newHandler(tcp.alloc()),
                                        new HttpClientCodec(),
                                        new HttpObjectAggregator(1024),
                                        reader);
                    }
                })
                .connect(url.getHost(), url.getPort())
                .sync()
                .channel();
        channel = socket;
        channel.closeFuture().addListener(done -> status.complete(CUT_OFF));
    }

    private void openWebTransport(URI url, PinnedCertificates trust, String origin, ChannelHandler first)
            throws Exception {
        ChannelHandler codec = Http3.newQuicClientCodecBuilder()
                .sslContext(QuicSslContextBuilder.forClient()
                        .trustManager(trust)
                        .applicationProtocols("h3")
                        .build())
                .localConnectionIdLength(4)
                .maxSendUdpPayloadSize(1250)
                .initialMaxData(1 << 16)
                .initialMaxStreamDataBidirectionalLocal(1 << 14)
                .datagram(1024, 1024)
                .build();
        framing = bytes -> Unpooled.directBuffer().writeByte(0).writeBytes(bytes);
        socket = new Bootstrap()
                .group(LOOP)
                .channel(NioDatagramChannel.class)
                .handler(first)
                .bind(0)
                .sync()
                .channel();
        socket.pipeline().addLast(codec);
        var connecting = QuicChannel.newBootstrap(socket)
                .handler(new ChannelInitializer<QuicChannel>() {
                    @Override
                    protected void initChannel(QuicChannel quic) {
                        quic.pipeline()
                                .addLast(
                                        new Http3ClientConnectionHandler(), new SimpleChannelInboundHandler<ByteBuf>() {
                                            @Override
                                            protected void channelRead0(
                                                    ChannelHandlerContext context, ByteBuf datagram) {
                                                listener.accept(ByteBufUtil.getBytes(datagram.skipBytes(1)));
                                            }
                                        });
                    }
                })
                .remoteAddress(new InetSocketAddress(url.getHost(), url.getPort()))
                .connect();
        if (!connecting.await().isSuccess()) {
            channel = socket;
            status.complete(CUT_OFF);
            return;
        }
        channel = connecting.getNow();
        channel.closeFuture().addListener(done -> status.complete(CUT_OFF));
        Http3HeadersFrame request = new DefaultHttp3HeadersFrame();
        request.headers()
                .method("CONNECT")
                .scheme("https")
                .authority(url.getAuthority())
                .path(url.getPath())
                .set(":protocol", "webtransport");
        if (origin != null) {
            request.headers().set("origin", origin);
        }
        var stream = Http3.newRequestStream(connecting.getNow(), new Answer()).await();
        if (stream.isSuccess()) {
            stream.getNow().writeAndFlush(request);
        }
    }

    int status() {
        return status.join();
    }

    int localPort() {
        return ((InetSocketAddress) socket.localAddress()).getPort();
    }

    void send(byte[] datagram) {
        channel.writeAndFlush(framing.apply(Unpooled.wrappedBuffer(datagram)));
    }

    byte[] take() throws InterruptedException {
        return received.poll(WAIT_SECONDS, SECONDS);
    }

    boolean awaitClose() {
        return channel.closeFuture().awaitUninterruptibly(WAIT_SECONDS, SECONDS);
    }

    @Override
    public void close() {
        channel.close().awaitUninterruptibly();
        socket.close().awaitUninterruptibly();
    }

    private final class Answer extends Http3RequestStreamInboundHandler {
        @Override
        protected void channelRead(ChannelHandlerContext context, Http3HeadersFrame frame) {
            status.complete(Integer.valueOf(frame.headers().status().toString()));
        }

        @Override
        protected void channelRead(ChannelHandlerContext context, Http3DataFrame frame) {
            frame.release();
        }

        @Override
        protected void channelInputClosed(ChannelHandlerContext context) {}
    }
}
