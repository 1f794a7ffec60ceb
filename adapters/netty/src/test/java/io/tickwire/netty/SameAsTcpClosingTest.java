package io.tickwire.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.tickwire.Timing;
import io.tickwire.netty.Rig.Transport;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Closing, half-closing, shutting down and leaving the process. */
class SameAsTcpClosingTest {
    @OnBothTransports
    void aWriteThatSucceededArrivesHoweverSlowTheLink(Transport transport) throws Exception {
        String sent = Rig.noise(200_000);
        try (Rig rig = new Rig(transport)) {
            rig.linkBytesPerSecond = 300_000;
            rig.clientEndpoint.set(Timing.CLOSE_TIMEOUT, Duration.ofMillis(100));
            Peer client = rig.listen().connect();
            client.channel.writeAndFlush(client.bytes(sent)).addListener(ChannelFutureListener.CLOSE);
            Peer server = rig.nextAccepted();
            server.awaitEnd();

            server.expect(sent);
            assertThat(server.errors).isEmpty();
        }
    }

    @OnBothTransports
    void aWriteThatSucceededWaitsForAReaderThatHasPaused(Transport transport) throws Exception {
        String piece = Rig.noise(10_000);
        try (Rig rig = new Rig(transport)) {
            rig.clientEndpoint.set(Timing.CLOSE_TIMEOUT, Duration.ofMillis(10));
            rig.server.childOption(ChannelOption.AUTO_READ, false);
            Peer client = rig.listen().connect();
            int succeeded = 0;
            ChannelFuture last;
            while ((last = client.channel.writeAndFlush(client.bytes(piece))).await(200, MILLISECONDS)) {
                succeeded++;
            }
            Rig.done(client.channel.close()).sync();
            client.awaitEnd();
            Rig.pause();
            Peer server = rig.nextAccepted();
            server.channel.config().setAutoRead(true);
            server.awaitEnd();

            assertThat(String.join("", server.messages).length() / piece.length())
                    .isEqualTo(succeeded + (last.isSuccess() ? 1 : 0));
            assertThat(server.errors).isEmpty();
        }
    }

    @OnBothTransports
    void itTakesAReadOrAWriteToFindTheEnd(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport)) {
            rig.server.childOption(ChannelOption.AUTO_READ, false);
            rig.listen().connect().channel.close();
            Peer reader = rig.nextAccepted();
            rig.connect().channel.close();
            Peer writer = rig.nextAccepted();
            Rig.pause();
            assertThat(List.of(reader.events, writer.events)).containsOnly(List.of("active"));

            reader.channel.read();
            reader.awaitEnd();
            Rig.await(
                    "a write to fail",
                    () -> writer.channel
                                    .writeAndFlush(writer.bytes("x"))
                                    .awaitUninterruptibly()
                                    .cause()
                            instanceof IOException);
            writer.awaitEnd();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aHalfClosedChannelStillGetsItsAnswer(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport)) {
            rig.server.childOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
            Peer client = rig.listen().connect();
            Peer server = rig.nextAccepted();
            client.channel.writeAndFlush(client.bytes("question"));
            Rig.done(client.socket().shutdownOutput()).sync();
            assertThat(Rig.done(client.channel.writeAndFlush(client.bytes("late")))
                            .cause())
                    .isInstanceOf(ClosedChannelException.class);
            Rig.await("the end of input", () -> server.events.size() == 3);
            assertThat(server.events)
                    .containsExactly("active", "ChannelInputShutdownEvent", "ChannelInputShutdownReadComplete");
            assertThat(server.messages).containsExactly("question");
            assertThat(List.of(
                            client.socket().isOutputShutdown(), server.socket().isInputShutdown()))
                    .containsOnly(true);
            assertThat(List.of(
                            client.socket().isInputShutdown(), server.socket().isShutdown()))
                    .containsOnly(false);

            server.channel.writeAndFlush(server.bytes("answer")).addListener(ChannelFutureListener.CLOSE);
            client.awaitEnd();
            assertThat(client.messages).containsExactly("answer");
            assertThat(client.events)
                    .containsExactly("active", "ChannelOutputShutdownEvent", "inactive", "unregistered");
        }
    }

    @OnBothTransports
    void theEndOfInputClosesOnlyAChannelThatAllowsNoHalfClosure(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen(() -> List.of(new Echo()))) {
            rig.client.option(ChannelOption.ALLOW_HALF_CLOSURE, true);
            Peer client = rig.connect();
            client.channel.writeAndFlush(client.bytes("echo"));
            client.socket().shutdownOutput();
            rig.nextAccepted().awaitEnd();
            Rig.await("the end of input", () -> client.events.contains("ChannelInputShutdownReadComplete"));

            client.expect("echo");
            assertThat(client.channel.isActive()).isTrue();
            assertThat(client.socket().isShutdown()).isTrue();
        }
    }

    @OnBothTransports
    void aLingerOfZeroResetsThePeer(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen()) {
            Peer client = rig.connect();
            Peer server = rig.nextAccepted();
            client.socket().config().setSoLinger(0);
            client.channel.close();
            server.awaitEnd();

            assertThat(server.errors).singleElement().isInstanceOf(IOException.class);
        }
    }

    @Test
    void aCloseWaitsForThePeerOnlyIfItLingers() throws Exception {
        try (Rig rig = new Rig(Transport.TICKWIRE)) {
            rig.linkBytesPerSecond = 1_000_000;
            List.of(rig.serverEndpoint, rig.clientEndpoint)
                    .forEach(it -> it.set(Timing.CLOSE_TIMEOUT, Duration.ofMillis(10)));
            Peer client = rig.listen().connect();
            Peer server = rig.nextAccepted();
            rig.cutLinks();
            server.socket().config().setSoLinger(1);
            server.channel.writeAndFlush(server.bytes("unheard"));
            client.channel.writeAndFlush(client.bytes("unheard"));
            ChannelFuture lingering = server.channel.close();
            ChannelFuture plain = client.channel.close();
            server.awaitEnd();
            client.awaitEnd();

            assertThat(List.of(plain.isDone(), lingering.isDone())).containsExactly(true, false);
            Rig.done(lingering).sync();
        }
    }

    @OnBothTransports
    @SuppressWarnings("deprecation") // Netty 4.1 has no other event loop.
    void aLoopThatShutsDownEndsItsChannelsAfterTheirData(Transport transport) throws Exception {
        String sent = Rig.noise(100_000);
        try (Rig rig = new Rig(transport).listen()) {
            Peer client = new Peer(List.of());
            EventLoopGroup own = new NioEventLoopGroup(1);
            client.channel = rig.client
                    .clone(own)
                    .handler(client)
                    .connect(rig.address)
                    .sync()
                    .channel();
            Rig.done(client.channel.writeAndFlush(client.bytes(sent))).sync();
            own.shutdownGracefully(0, Rig.WAIT_SECONDS, SECONDS).sync();
            Peer server = rig.nextAccepted();
            server.awaitEnd();

            server.expect(sent);
            assertThat(List.of(client.events, server.events))
                    .containsOnly(List.of("active", "inactive", "unregistered"));
        }
    }

    /** On TCP it is the kernel that delivers. */
    @ParameterizedTest
    @EnumSource
    void aProcessDeliversBeforeItGoes(OtherJvm.Scene scene) throws Exception {
        try (Rig rig = new Rig(Transport.TICKWIRE)) {
            rig.serverEndpoint.set(Timing.CLOSE_TIMEOUT, Duration.ofMillis(100));
            try (Relay slow = new Relay(rig.listen().address, false, 200_000)) {
                Process client = OtherJvm.start(
                        List.of(),
                        scene,
                        slow.address().getHostString(),
                        slow.address().getPort());
                Peer server = rig.nextAccepted();
                server.expect(OtherJvm.LAST_WORDS);
                assertThat(client.waitFor()).isZero();
                if (scene != OtherJvm.Scene.WRITE) {
                    server.awaitEnd();
                }
                assertThat(server.errors).isEmpty();
            }
        }
    }
}
