package io.tickwire.gateway;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PongWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketDecoderConfig;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshaker13;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.tickwire.internal.host.Carriage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLException;

/** A TLS connection that becomes a WebSocket with one datagram in each binary message, or asks for {@code /health}. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
final class WebSocketSession extends PlayerSession {
    /** Tickwire's largest MTU probe, which is to be lost and not to end the session. */
    private static final int MAX_MESSAGE_BYTES = 9000;

    /** What Netty keeps beside each queued message. */
    private static final int QUEUE_ENTRY_BYTES = 128;

    private final Channel tcp;
    private final Transport.Flush flush;
    private long queuedBytes;
    private boolean answered;

    private WebSocketSession(
            Sessions sessions, Quotas.Share share, InetSocketAddress address, Channel tcp, Transport transport) {
        super(sessions, share, address, Carriage.WEBSOCKET);
        this.tcp = tcp;
        flush = transport.flushOf(tcp);
    }

    /** Takes over a new connection, or closes it if its address may have no more. */
    static void accept(
            Channel tcp,
            InetSocketAddress address,
            Sessions sessions,
            SslContext tls,
            Transport transport,
            Executor handshakes) {
        Quotas.Share share = sessions.admit(address);
        if (share == null) {
            tcp.close();
            return;
        }
        WebSocketSession session = sessions.add(new WebSocketSession(sessions, share, address, tcp, transport));
        SslHandler ssl = tls.newHandler(tcp.alloc(), handshakes);
        ssl.setHandshakeTimeoutMillis(0);
        tcp.pipeline()
                .addLast(
                        ssl,
                        new HttpServerCodec(),
                        new HttpObjectAggregator(0, true),
                        new WebSocketFrameAggregator(MAX_MESSAGE_BYTES),
                        session.new Reader());
        tcp.closeFuture().addListener(done -> session.close());
    }

    /** Nothing is dropped for a slow reader: the server would resend it, and lengthen the queue. */
    @Override
    boolean write(ByteBuf datagram) {
        int bytes = datagram.readableBytes();
        // A copy, so that a queued datagram does not hold a whole receive buffer.
        send(new BinaryWebSocketFrame(tcp.alloc().buffer(bytes).writeBytes(datagram, datagram.readerIndex(), bytes)));
        return true;
    }

    private void send(WebSocketFrame frame) {
        int bytes = frame.content().readableBytes() + QUEUE_ENTRY_BYTES;
        addQueued(bytes);
        tcp.write(frame).addListener(done -> addQueued(isClosed() ? 0 : -bytes));
        flush.request();
        sessions.shedQueues(share);
    }

    private void addQueued(long bytes) {
        queuedBytes += bytes;
        sessions.quotas.addQueued(share, bytes);
    }

    @Override
    long queuedBytes() {
        return queuedBytes;
    }

    /** Reading stops until the next sweep, so that TCP holds the sender back. */
    @Override
    void onOverRate() {
        tcp.config().setAutoRead(false);
    }

    @Override
    void onSweep(long nowNs) {
        tcp.config().setAutoRead(true);
        super.onSweep(nowNs);
    }

    @Override
    void disconnect() {
        tcp.flush();
        addQueued(-queuedBytes);
        // Past TLS, which would keep the queue for seconds in the hope of sending its own close.
        ChannelHandlerContext tls = tcp.pipeline().context(SslHandler.class);
        if (tls != null) {
            tls.close();
        }
    }

    private void onRequest(FullHttpRequest request) {
        HttpHeaders headers = request.headers();
        boolean get = request.decoderResult().isSuccess() && request.method().equals(HttpMethod.GET);
        if (get && request.uri().equals("/health")) {
            answer(sessions.isDraining() ? Sessions.UNAVAILABLE : Sessions.OK);
            return;
        }
        boolean upgrade = get
                && headers.containsValue(HttpHeaderNames.CONNECTION, HttpHeaderValues.UPGRADE, true)
                && headers.contains(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)
                && headers.contains(HttpHeaderNames.SEC_WEBSOCKET_VERSION, "13", false)
                && headers.contains(HttpHeaderNames.SEC_WEBSOCKET_KEY);
        int status = upgrade
                ? sessions.route(
                        this, request.uri(), headers.get(HttpHeaderNames.ORIGIN), headers.get(HttpHeaderNames.HOST, ""))
                : sessions.refuse(GatewayCount.REFUSED_BAD_REQUEST, Sessions.BAD_REQUEST);
        if (status == Sessions.OK) {
            WebSocketDecoderConfig frames = WebSocketDecoderConfig.newBuilder()
                    .maxFramePayloadLength(MAX_MESSAGE_BYTES)
                    .closeOnProtocolViolation(false)
                    .build();
            new WebSocketServerHandshaker13(request.uri(), null, frames).handshake(tcp, request);
        } else {
            answer(status);
        }
    }

    private void answer(int code) {
        HttpResponseStatus status = HttpResponseStatus.valueOf(code);
        ByteBuf body = Unpooled.copiedBuffer(code == Sessions.OK ? "ok\n" : status.reasonPhrase() + "\n", US_ASCII);
        FullHttpResponse response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, body);
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, HttpHeaderValues.TEXT_PLAIN)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.readableBytes())
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        tcp.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
    }

    private void onFrame(WebSocketFrame frame) {
        if (frame instanceof BinaryWebSocketFrame) {
            toServer(frame.content());
        } else if (frame instanceof CloseWebSocketFrame) {
            tcp.write(frame.retain());
            close();
        } else if (frame instanceof TextWebSocketFrame) {
            close(GatewayCount.CLOSED_BAD_INPUT);
        } else if (charge(frame.content().readableBytes()) && frame instanceof PingWebSocketFrame) {
            send(new PongWebSocketFrame(frame.content().copy()));
        }
    }

    private final class Reader extends SimpleChannelInboundHandler<Object> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, Object message) {
            if (isClosed()) {
                return;
            }
            if (message instanceof WebSocketFrame frame) {
                onFrame(frame);
            } else if (message instanceof FullHttpRequest request && !answered) {
                answered = true;
                onRequest(request);
            } else {
                close(GatewayCount.CLOSED_BAD_INPUT);
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof SslHandshakeCompletionEvent handshake && !handshake.isSuccess()) {
                exceptionCaught(context, handshake.cause());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof IOException && !(cause instanceof SSLException)) {
                close(); // The player's network went away.
            } else {
                close(GatewayCount.CLOSED_BAD_INPUT);
            }
        }
    }
}
