package io.tickwire.gateway;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http3.DefaultHttp3HeadersFrame;
import io.netty.handler.codec.http3.DefaultHttp3SettingsFrame;
import io.netty.handler.codec.http3.Http3;
import io.netty.handler.codec.http3.Http3DataFrame;
import io.netty.handler.codec.http3.Http3Headers;
import io.netty.handler.codec.http3.Http3HeadersFrame;
import io.netty.handler.codec.http3.Http3RequestStreamInboundHandler;
import io.netty.handler.codec.http3.Http3ServerConnectionHandler;
import io.netty.handler.codec.http3.Http3Settings;
import io.netty.handler.codec.quic.QuicChannel;
import io.netty.handler.codec.quic.QuicCongestionControlAlgorithm;
import io.netty.handler.codec.quic.QuicDatagramExtensionEvent;
import io.netty.handler.codec.quic.QuicStreamChannel;
import io.netty.handler.codec.quic.QuicStreamResetException;
import io.tickwire.internal.host.Carriage;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A QUIC connection with one WebTransport session, which has only datagrams. Each starts with the id of the session's
 * CONNECT stream, divided by 4 (RFC 9297).
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports failures to the pipeline.
final class WebTransportSession extends PlayerSession {
    /** With longer ids, Chromium's datagrams stop one byte short of Tickwire's 1,200. */
    private static final int CONNECTION_ID_BYTES = 8;

    /** What every IPv6 path carries. */
    private static final int UDP_PAYLOAD_BYTES = 1232;

    private static final int QUEUED_DATAGRAMS = 64;
    private static final int STREAM_BYTES = 1 << 14;
    private static final int MAX_ONE_BYTE_VARINT = 63;

    /** Extended CONNECT, HTTP datagrams, and WebTransport as drafts 2, 7 and 13 name it: browsers differ. */
    private static final long[] SETTINGS = {0x08, 0x33, 0x2b603742L, 0xc671706aL, 0x14e9cd29L};

    private final QuicChannel quic;
    private final Transport.Flush flush;
    private boolean asked;
    private long quarterStreamId = -1;
    private int maxQuicDatagramBytes;

    private WebTransportSession(
            Sessions sessions, Quotas.Share share, InetSocketAddress address, QuicChannel quic, Transport transport) {
        super(sessions, share, address, Carriage.WEBTRANSPORT);
        this.quic = quic;
        flush = transport.flushOf(quic);
    }

    /** Returns the handler of the UDP port. */
    static ChannelHandler listener(
            Sessions sessions, Certificates certificates, Transport transport, Executor handshakes) {
        return Http3.newQuicServerCodecBuilder()
                .sslEngineProvider(quic -> certificates.current().quic().newEngine(quic.alloc()))
                .sslTaskExecutor(handshakes)
                .tokenHandler(new RetryTokens(sessions))
                .localConnectionIdLength(CONNECTION_ID_BYTES)
                .maxSendUdpPayloadSize(UDP_PAYLOAD_BYTES)
                .maxRecvUdpPayloadSize(MAX_DATAGRAM_BYTES)
                // QUIC paces datagrams too, and CUBIC would take a link's random loss for congestion.
                .congestionControlAlgorithm(QuicCongestionControlAlgorithm.BBR)
                .datagram(QUEUED_DATAGRAMS, QUEUED_DATAGRAMS)
                .maxIdleTimeout(Math.max(sessions.idleTimeoutNs, sessions.handshakeTimeoutNs), TimeUnit.NANOSECONDS)
                .initialMaxData(4 * STREAM_BYTES)
                .initialMaxStreamDataBidirectionalRemote(STREAM_BYTES)
                .initialMaxStreamsBidirectional(2)
                .handler(new ChannelInitializer<QuicChannel>() {
                    @Override
                    protected void initChannel(QuicChannel quic) {
                        InetSocketAddress address = (InetSocketAddress) requireNonNull(quic.remoteSocketAddress());
                        Quotas.Share share = sessions.admit(address);
                        if (share == null) {
                            quic.close();
                        } else {
                            sessions.add(new WebTransportSession(sessions, share, address, quic, transport))
                                    .start();
                        }
                    }
                })
                .build();
    }

    private void start() {
        Http3Settings settings = new Http3Settings((id, value) -> true).maxFieldSectionSize(STREAM_BYTES);
        for (long id : SETTINGS) {
            settings.put(id, 1L);
        }
        ChannelHandler requests = new ChannelInitializer<QuicStreamChannel>() {
            @Override
            protected void initChannel(QuicStreamChannel stream) {
                stream.pipeline().addLast(new Request());
            }
        };
        quic.pipeline()
                .addLast(
                        new Http3ServerConnectionHandler(
                                requests, null, null, new DefaultHttp3SettingsFrame(settings), true),
                        new Datagrams());
        quic.closeFuture().addListener(done -> close());
    }

    @Override
    boolean write(ByteBuf datagram) {
        int bytes = 1 + datagram.readableBytes();
        if (bytes > maxQuicDatagramBytes) {
            counters.increment(GatewayCount.DROPPED_TOO_LARGE);
            return false;
        }
        flush.write(quic.alloc()
                .directBuffer(bytes)
                .writeByte((int) quarterStreamId)
                .writeBytes(datagram, datagram.readerIndex(), bytes - 1));
        return true;
    }

    @Override
    void disconnect() {
        quic.flush().close();
    }

    /** Reads QUIC's variable-length integer, or returns -1 if it is cut short. */
    private static long readVarint(ByteBuf in) {
        int bytes = in.isReadable() ? 1 << (in.getUnsignedByte(in.readerIndex()) >> 6) : 1;
        if (in.readableBytes() < bytes) {
            return -1;
        }
        long value = in.readByte() & MAX_ONE_BYTE_VARINT;
        for (int i = 1; i < bytes; i++) {
            value = value << Byte.SIZE | in.readUnsignedByte();
        }
        return value;
    }

    private final class Datagrams extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (!(message instanceof ByteBuf datagram)) {
                context.fireChannelRead(message); // A new stream, which the pipeline's end registers.
                return;
            }
            try {
                if (quarterStreamId >= 0 && readVarint(datagram) == quarterStreamId) {
                    toServer(datagram);
                } else {
                    counters.increment(GatewayCount.DROPPED_MALFORMED);
                }
            } finally {
                datagram.release();
            }
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof QuicDatagramExtensionEvent datagrams) {
                maxQuicDatagramBytes = datagrams.maxLength();
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            close(GatewayCount.CLOSED_BAD_INPUT);
        }
    }

    /**
     * A refused connection is left to its client or the handshake's timeout, since a close would overtake the status.
     */
    private final class Request extends Http3RequestStreamInboundHandler {
        private boolean carriesSession;

        @Override
        protected void channelRead(ChannelHandlerContext context, Http3HeadersFrame frame) {
            if (asked || isClosed()) {
                close(GatewayCount.CLOSED_BAD_INPUT);
                return;
            }
            asked = true;
            Http3Headers headers = frame.headers();
            long quarter = ((QuicStreamChannel) context.channel()).streamId() / 4;
            boolean wellFormed = "CONNECT".equals(text(headers.method()))
                    && "webtransport".equals(text(headers.get(":protocol")))
                    && quarter <= MAX_ONE_BYTE_VARINT;
            int status = wellFormed
                    ? sessions.route(
                            WebTransportSession.this,
                            text(headers.path()),
                            Objects.toString(headers.get("origin"), null),
                            text(headers.authority()))
                    : sessions.refuse(GatewayCount.REFUSED_BAD_REQUEST, Sessions.BAD_REQUEST);
            Http3HeadersFrame answer = new DefaultHttp3HeadersFrame();
            answer.headers().status(Integer.toString(status));
            carriesSession = status == Sessions.OK;
            if (carriesSession) {
                quarterStreamId = quarter;
                context.writeAndFlush(answer);
            } else {
                context.writeAndFlush(answer).addListener(QuicStreamChannel.SHUTDOWN_OUTPUT);
            }
        }

        private static String text(@Nullable CharSequence header) {
            return Objects.toString(header, "");
        }

        /** Of the capsules here only the session's close matters, and the stream's end follows that. */
        @Override
        protected void channelRead(ChannelHandlerContext context, Http3DataFrame capsules) {
            charge(capsules.content().readableBytes());
            capsules.release();
        }

        @Override
        protected void channelInputClosed(ChannelHandlerContext context) {
            if (carriesSession) {
                close();
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            channelInputClosed(context);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof QuicStreamResetException) {
                close();
            } else {
                close(GatewayCount.CLOSED_BAD_INPUT);
            }
        }
    }
}
