package io.tickwire.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.flow.FlowControlHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.handler.stream.ChunkedStream;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.handler.timeout.WriteTimeoutException;
import io.netty.handler.timeout.WriteTimeoutHandler;
import io.tickwire.Limits;
import io.tickwire.netty.Rig.Transport;
import java.io.ByteArrayInputStream;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Netty's own handlers, which lean on the finer points of a transport. */
class SameAsTcpHandlersTest {
    @OnBothTransports
    void neitherEndOfASlowWriteIsIdle(Transport transport) throws Exception {
        String sent = Rig.noise(700_000);
        try (Rig rig = new Rig(transport)) {
            rig.linkBytesPerSecond = 200_000;
            List.of(rig.serverEndpoint, rig.clientEndpoint).forEach(it -> it.set(Limits.MAX_MESSAGE_BYTES, 1 << 20));
            rig.listen(() -> List.of(new IdleStateHandler(2, 0, 0)));
            AtomicInteger writerIdle = new AtomicInteger();
            Peer client = rig.connect(List.of(new IdleStateHandler(true, 0, 700, 0, MILLISECONDS) {
                @Override
                protected void channelIdle(ChannelHandlerContext context, IdleStateEvent event) {
                    writerIdle.addAndGet(event.isFirst() ? 0 : 1); // Netty sends the first whatever the progress.
                }
            }));
            client.channel.writeAndFlush(client.bytes(sent)).addListener(ChannelFutureListener.CLOSE);
            Peer server = rig.nextAccepted();
            server.awaitEnd();

            server.expect(sent);
            assertThat(writerIdle).hasValue(0);
            assertThat(server.events).containsExactly("active", "inactive", "unregistered");
        }
    }

    @OnBothTransports
    void aWriteThatIsNeverReadTimesOut(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport)) {
            rig.server.childOption(ChannelOption.AUTO_READ, false);
            Peer client = rig.listen().connect(List.of(new WriteTimeoutHandler(200, MILLISECONDS)));
            ChannelFuture written = client.channel.writeAndFlush(client.bytes("x".repeat(20_000_000)));
            client.awaitEnd();

            assertThat(client.errors).singleElement().isInstanceOf(WriteTimeoutException.class);
            assertThat(written.cause()).isInstanceOf(ClosedChannelException.class);
        }
    }

    @OnBothTransports
    void linesHeldByFlowControlAreNotLostToTheEnd(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport)) {
            rig.server.childOption(ChannelOption.AUTO_READ, false);
            Peer client = rig.listen(() -> List.of(new LineBasedFrameDecoder(100), new FlowControlHandler()))
                    .connect();
            client.channel.writeAndFlush(client.bytes("one\ntwo\n")).addListener(ChannelFutureListener.CLOSE);
            Peer server = rig.nextAccepted();
            for (String line : List.of("one", "two")) {
                Rig.pause();
                server.channel.read();
                assertThat(server.next()).isEqualTo(line);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aChunkedResponseCrossesTlsAndEndsCleanly(Transport transport) throws Exception {
        String body = Rig.noise(600_000);
        SslContext serverTls = SslContextBuilder.forServer(Keys.MANAGERS).build();
        SslContext clientTls = SslContextBuilder.forClient()
                .trustManager(InsecureTrustManagerFactory.INSTANCE)
                .build();
        ChannelHandler responder = new SimpleChannelInboundHandler<HttpRequest>() {
            @Override
            protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
                HttpResponse response = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
                HttpUtil.setTransferEncodingChunked(response, true);
                context.write(response);
                context.writeAndFlush(new HttpChunkedInput(
                                new ChunkedStream(new ByteArrayInputStream(body.getBytes(ISO_8859_1)))))
                        .addListener(ChannelFutureListener.CLOSE);
            }
        };
        ChannelHandler bodyOnly = new SimpleChannelInboundHandler<FullHttpResponse>() {
            @Override
            protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
                context.fireChannelRead(response.content().retain());
            }
        };
        try (Rig rig = new Rig(transport)) {
            rig.listen(() -> List.of(
                    serverTls.newHandler(UnpooledByteBufAllocator.DEFAULT),
                    new HttpServerCodec(),
                    new ChunkedWriteHandler(),
                    responder));
            SslHandler tls = clientTls.newHandler(UnpooledByteBufAllocator.DEFAULT, "localhost", 443);
            Peer client = rig.connect(List.of(tls, new HttpClientCodec(), new HttpObjectAggregator(1 << 20), bodyOnly));
            client.channel.writeAndFlush(new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/"));
            client.awaitEnd();

            client.expect(body);
            assertThat(tls.sslCloseFuture().isSuccess())
                    .as("close_notify arrived")
                    .isTrue();
        }
    }

    /** The JDK has no API that makes a certificate. */
    private static final class Keys {
        static final KeyManagerFactory MANAGERS = generate();

        private static KeyManagerFactory generate() {
            try {
                Path store = Files.createTempDirectory("tls").resolve("keys.p12");
                String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool")
                        .toString();
                new ProcessBuilder(
                                keytool,
                                "-genkeypair",
                                "-keyalg",
                                "EC",
                                "-dname",
                                "CN=localhost",
                                "-storepass",
                                "secret",
                                "-keystore",
                                store.toString())
                        .start()
                        .waitFor();
                KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
                managers.init(KeyStore.getInstance(store.toFile(), "secret".toCharArray()), "secret".toCharArray());
                Files.delete(store);
                Files.delete(store.getParent());
                return managers;
            } catch (Exception failure) {
                throw new AssertionError(failure);
            }
        }
    }
}
