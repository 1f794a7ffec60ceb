package io.tickwire.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.string.LineEncoder;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import io.tickwire.netty.Rig.Transport;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each test knows nothing of its transport, so TCP is the oracle for what a Netty user expects. The other
 * {@code SameAsTcp} tests take one subject each.
 */
class SameAsTcpTest {
    private static List<ChannelHandler> frames() {
        return List.of(
                new LengthFieldBasedFrameDecoder(1 << 20, 0, 4, 0, 4),
                new LengthFieldPrepender(4),
                new StringDecoder(ISO_8859_1),
                new StringEncoder(ISO_8859_1));
    }

    private static List<ChannelHandler> lines() {
        return List.of(new LineBasedFrameDecoder(1 << 20), new StringDecoder(), new LineEncoder());
    }

    @ParameterizedTest
    @EnumSource
    void framesOfEverySizeComeBackWholeAndInOrder(Transport transport) throws Exception {
        Random random = new Random(1);
        List<String> sent = IntStream.concat(
                        IntStream.of(1, Rig.MAX_MESSAGE_BYTES, Rig.MAX_MESSAGE_BYTES + 1, 400_000),
                        random.ints(100, 1, 3000))
                .mapToObj(size -> {
                    byte[] bytes = new byte[size];
                    random.nextBytes(bytes);
                    return new String(bytes, ISO_8859_1);
                })
                .toList();
        try (Rig rig = new Rig(transport).listen(() -> List.of(new Echo()))) {
            Peer client = rig.connect(frames());
            sent.forEach(client.channel::writeAndFlush);

            for (String frame : sent) {
                assertThat(client.next().equals(frame))
                        .as("a frame of %d", frame.length())
                        .isTrue();
            }
            assertThat(client.errors).isEmpty();
            assertThat(rig.droppedDatagrams() > 0).isEqualTo(transport == Transport.TICKWIRE_THROUGH_LOSS);
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatIsFlushedBeforeACloseArrivesBeforeTheEnd(Transport transport) throws Exception {
        List<String> sent = IntStream.range(0, 200)
                .mapToObj(i -> "line " + i + " ".repeat(10 * i))
                .toList();
        try (Rig rig = new Rig(transport).listen(SameAsTcpTest::lines)) {
            Peer client = rig.connect(lines());
            Peer server = rig.nextAccepted();
            sent.forEach(client.channel::write);
            client.channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
            server.awaitEnd();
            client.awaitEnd();

            assertThat(server.messages).containsExactlyElementsOf(sent);
            assertThat(List.of(server.events, client.events))
                    .containsOnly(List.of("active", "inactive", "unregistered"));
            assertThat(Rig.done(client.channel.writeAndFlush("late")).cause())
                    .isInstanceOf(ClosedChannelException.class);
        }
    }

    @OnBothTransports
    void aReaderThatStopsMakesTheWriterUnwritableAndLosesNothing(Transport transport) throws Exception {
        int count = 400;
        AtomicInteger written = new AtomicInteger();
        ChannelHandler writer = new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                channelWritabilityChanged(context);
            }

            @Override
            public void channelWritabilityChanged(ChannelHandlerContext context) {
                while (context.channel().isWritable() && written.get() < count) {
                    context.channel().writeAndFlush(written.getAndIncrement() + " ".repeat(40_000));
                }
            }
        };
        try (Rig rig = new Rig(transport)) {
            rig.server.childOption(ChannelOption.AUTO_READ, false);
            Peer client = rig.listen(SameAsTcpTest::frames)
                    .connect(List.of(new LengthFieldPrepender(4), new StringEncoder(), writer));
            Peer server = rig.nextAccepted();
            Rig.await("back-pressure", () -> !client.channel.isWritable());
            Thread.sleep(200);
            assertThat(server.messages).isEmpty();
            assertThat(written).hasValueLessThan(count);

            server.channel.read();
            assertThat(server.next()).startsWith("0 ");
            server.channel.config().setAutoRead(true);
            for (int i = 1; i < count; i++) {
                assertThat(server.next().strip()).isEqualTo(String.valueOf(i));
            }
        }
    }

    @OnBothTransports
    void theEndWaitsBehindWhatIsUnread(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport)) {
            rig.server.childOption(ChannelOption.AUTO_READ, false);
            Peer client = rig.listen(SameAsTcpTest::lines).connect(lines());
            Peer server = rig.nextAccepted();
            client.channel.writeAndFlush("last words").addListener(ChannelFutureListener.CLOSE);
            Thread.sleep(100);
            assertThat(server.channel.isActive()).isTrue();

            server.channel.config().setAutoRead(true);
            server.awaitEnd();
            assertThat(server.messages).containsExactly("last words");
        }
    }

    @OnBothTransports
    void onlyWritesThatAreFlushedAndNotCancelledAreSent(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen(SameAsTcpTest::lines)) {
            Peer client = rig.connect();
            ChannelPromise unflushed = client.channel.newPromise();
            client.channel.eventLoop().execute(() -> {
                client.channel.write(client.bytes("cancelled\n")).cancel(false);
                client.channel.writeAndFlush(Unpooled.wrappedBuffer(client.bytes("in two "), client.bytes("parts\n")));
                client.channel.write(client.bytes("unflushed\n"), unflushed);
                client.channel.close();
            });
            Peer server = rig.nextAccepted();
            server.awaitEnd();

            assertThat(server.messages).containsExactly("in two parts");
            assertThat(Rig.done(unflushed).cause()).isInstanceOf(ClosedChannelException.class);
        }
    }

    @OnBothTransports
    void childrenKnowTheirAddressesAndOutliveTheirServer(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen(() -> List.of(new Echo()))) {
            Peer client = rig.connect(lines());
            Peer server = rig.nextAccepted();
            assertThat(server.channel.parent()).isSameAs(rig.listener);
            assertThat(client.channel.remoteAddress())
                    .isEqualTo(server.channel.localAddress())
                    .isEqualTo(rig.address);
            assertThat(((InetSocketAddress) client.channel.localAddress()).getPort())
                    .isEqualTo(((InetSocketAddress) server.channel.remoteAddress()).getPort());

            Rig.done(rig.listener.close()).sync();
            Rig.await("a refusal", () -> {
                try {
                    return Rig.done(rig.dial(new Peer(List.of()))).cause() instanceof ConnectException;
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
            });
            client.channel.writeAndFlush("still here");
            assertThat(client.next()).isEqualTo("still here");
        }
    }

    @OnBothTransports
    void aPortInUseFailsTheBind(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen()) {
            assertThat(Rig.done(rig.server.bind(rig.address)).cause()).isInstanceOf(BindException.class);
        }
    }

    @OnBothTransports
    void aWriteMayPrecedeTheConnectionAndEachMayFollowFromTheLast(Transport transport) throws Exception {
        int count = 1500;
        ChannelHandler eager = new ChannelInboundHandlerAdapter() {
            @Override
            public void handlerAdded(ChannelHandlerContext context) {
                context.write("early");
            }

            @Override
            public void channelActive(ChannelHandlerContext context) {
                writeFrom(1, context);
                context.fireChannelActive();
            }

            private void writeFrom(int number, ChannelHandlerContext context) {
                ChannelPromise written = context.newPromise();
                written.addListener(done -> {
                    if (number < count) {
                        writeFrom(number + 1, context);
                    }
                });
                context.writeAndFlush(String.valueOf(number), written);
            }
        };
        try (Rig rig = new Rig(transport).listen(SameAsTcpTest::lines)) {
            rig.connect(List.of(new LineEncoder(), eager));
            Peer server = rig.nextAccepted();
            assertThat(server.next()).isEqualTo("early");
            for (int i = 1; i <= count; i++) {
                assertThat(server.next()).isEqualTo(String.valueOf(i));
            }
        }
    }
}
