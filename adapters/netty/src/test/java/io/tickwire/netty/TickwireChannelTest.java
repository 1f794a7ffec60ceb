package io.tickwire.netty;

import static io.tickwire.netty.Rig.CHAT;
import static io.tickwire.netty.Rig.STATE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Key;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import java.net.BindException;
import java.net.ConnectException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What has no counterpart in TCP. */
class TickwireChannelTest {
    private final Rig rig = new Rig(Rig.Transport.TICKWIRE);

    @AfterEach
    void leaveNothing() {
        rig.close();
    }

    @Test
    void theRigWouldNoticeALeak() {
        UnpooledByteBufAllocator.DEFAULT.directBuffer(1);
        Rig.await("a report", () -> Leaks.collect().stream().anyMatch(report -> report.contains("LEAK")));
    }

    @Test
    void namedMessagesPassADecoderInMidFrameEvenWithManualFlush() throws Exception {
        rig.clientEndpoint.manualFlush();
        Peer client = rig.listen(() -> List.of(new LineBasedFrameDecoder(100))).connect();
        Peer server = rig.nextAccepted();
        client.channel.write(client.bytes("half a "));
        client.channel.writeAndFlush(new TickwireMessage(STATE, client.bytes("x=1")));
        assertThat(server.next()).isEqualTo("state:x=1");
        client.channel.writeAndFlush(new TickwireMessage(CHAT, client.bytes("")));
        assertThat(server.next()).isEqualTo("chat:");
        client.channel.writeAndFlush(client.bytes("line\n"));
        assertThat(server.next()).isEqualTo("half a line");
    }

    @Test
    void aWriteThatCannotBeSentFailsAlone() throws Exception {
        rig.serverEndpoint.set(Limits.MAX_MESSAGE_BYTES, 100);
        Peer client = rig.listen().connect();

        assertThat(failureOf(client, new TickwireMessage(CHAT, client.bytes("x".repeat(101)))))
                .hasMessageContaining("the peer's maxMessageBytes of 100");
        assertThat(failureOf(client, new TickwireMessage(CHAT, client.bytes("x".repeat(30_000)))))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(failureOf(client, new TickwireMessage(Channel.reliable("other"), client.bytes("x"))))
                .hasMessageContaining("other");
        assertThat(failureOf(client, "no encoder")).hasMessageContaining("java.lang.String");
        client.channel.writeAndFlush(client.bytes("x".repeat(101)));
        Peer server = rig.nextAccepted();
        assertThat(List.of(server.next(), server.next())).containsExactly("x".repeat(100), "x");
    }

    @Test
    void aBlockedStreamHoldsUpNoOtherChannelAndItsWritesFailAtTheEnd() throws Exception {
        List<String> others = new ArrayList<>();
        Handler deafToTheStream = (Connection connection, Message message) -> {
            if (message.channel() == Rig.STREAM) {
                message.defer();
            } else {
                others.add(new String(message.toBytes(), UTF_8));
            }
        };
        Peer client;
        ChannelFuture download;
        try (Endpoint server = rig.serverEndpoint.listen(Rig.ANY_PORT)) {
            rig.address = server.localAddress();
            client = new Peer(List.of());
            ChannelFuture connected = rig.dial(client);
            Rig.await("the handshake", () -> server.poll(deafToTheStream, 64) == 0 && connected.isSuccess());
            download = client.channel.writeAndFlush(client.bytes("x".repeat(2_000_000)));
            for (String text : List.of("one", "two")) {
                client.channel.writeAndFlush(new TickwireMessage(CHAT, client.bytes(text)));
                Rig.await(text, () -> server.poll(deafToTheStream, 64) == 0 && others.contains(text));
            }
            assertThat(others).containsExactly("one", "two");
            assertThat(download.isDone()).isFalse();
        }
        assertThat(Rig.done(download).cause()).isInstanceOf(ClosedChannelException.class);
        client.awaitEnd();
    }

    @Test
    void aCloseCarriesItsReason() throws Exception {
        Peer client = rig.listen().connect();
        Peer server = rig.nextAccepted();
        server.tickwire().close("kicked");
        client.awaitEnd();

        assertThat(client.tickwire().closeReason()).contains(new CloseReason(Cause.CLOSED_BY_PEER, "kicked", false));
        assertThat(server.tickwire().closeReason()).contains(new CloseReason(Cause.CLOSED, "kicked", false));
        assertThat(client.errors).isEmpty();
    }

    @Test
    void aSilentPeerIsAnIoExceptionAndThenInactive() throws Exception {
        rig.serverEndpoint.set(Timing.IDLE_TIMEOUT, ofMillis(500)).set(Timing.KEEP_ALIVE, ofMillis(100));
        rig.listen();
        try (Endpoint frozen = rig.clientEndpoint.threading(Threading.CALLER).open()) {
            frozen.connect(Ticket.pinned(rig.address, Rig.KEY.publicKey()));
            Rig.await("the handshake", () -> frozen.poll((from, message) -> {}, 1) == 0 && !rig.accepted.isEmpty());
            Peer server = rig.nextAccepted();
            server.awaitEnd();

            assertThat(server.events).containsExactly("active", "error", "inactive", "unregistered");
            assertThat(server.errors.get(0)).isInstanceOf(SocketException.class).hasMessageContaining("timed out");
            assertThat(server.tickwire().closeReason().map(CloseReason::cause)).contains(Cause.TIMED_OUT);
        }
    }

    @Test
    void theServerDecidesWhoJoinsOnItsEventLoop() throws Exception {
        rig.server.option(TickwireServerChannel.ON_JOIN, request -> {
            String name = new String(request.payload(), UTF_8);
            if (name.equals("ada") && rig.listener.eventLoop().inEventLoop()) {
                request.accept(name);
            } else {
                request.refuse("who?\n");
            }
        });
        rig.listen();
        Peer stranger = new Peer(List.of());
        assertThat(Rig.done(rig.dial(stranger)).cause())
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining("refused: who??");
        stranger.awaitEnd();
        assertThat(stranger.events).containsExactly("unregistered");

        rig.client.option(TickwireChannel.JOIN_PAYLOAD, "ada".getBytes(UTF_8));
        rig.connect();
        assertThat(rig.nextAccepted().tickwire().connection().attachment()).isEqualTo("ada");
    }

    @Test
    void aRefusalUsesUpNoRead() throws Exception {
        rig.server.option(ChannelOption.AUTO_READ, false).option(TickwireServerChannel.ON_JOIN, request -> {
            if (request.payload().length == 0) {
                request.accept();
            } else {
                request.refuse("a bad password");
            }
        });
        rig.listen().listener.read();
        rig.client.option(TickwireChannel.JOIN_PAYLOAD, new byte[1]);
        assertThat(Rig.done(rig.dial(new Peer(List.of()))).cause()).isInstanceOf(ConnectException.class);

        rig.client.option(TickwireChannel.JOIN_PAYLOAD, null);
        rig.connect();
        assertThat(rig.nextAccepted().channel.parent()).isSameAs(rig.listener);
    }

    @Test
    void aDrainDeliversTheAnswerToEveryCallThatAPipelineWasGiven() throws Exception {
        AtomicInteger applied = new AtomicInteger();
        rig.listen(() -> List.of(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object call) {
                if (applied.incrementAndGet() == 1) {
                    ((TickwireServerChannel) rig.listener).drain("restart", ofMillis(20_000));
                }
                LockSupport.parkNanos(1_000_000);
                context.writeAndFlush(call);
            }
        }));
        rig.linkBytesPerSecond = 200_000;
        Peer client = rig.connect();
        for (int i = 0; i < 100; i++) {
            client.channel.write(client.bytes("x".repeat(300)));
        }
        client.channel.flush();
        client.awaitEnd();
        rig.nextAccepted().awaitEnd();

        assertThat(applied).hasValue(100);
        assertThat(client.messages).hasSize(100);
        assertThat(client.errors).isEmpty();
    }

    @Test
    void aFullBacklogRefuses() throws Exception {
        rig.server.option(ChannelOption.AUTO_READ, false).option(ChannelOption.SO_BACKLOG, 1);
        rig.listen().connect();
        Rig.pause();

        assertThat(Rig.done(rig.dial(new Peer(List.of()))).cause()).hasMessageContaining("backlog is full");
    }

    @Test
    void aNamedMessageOnTheStreamStaysWhole() throws Exception {
        Peer client = rig.listen().connect();
        client.channel.writeAndFlush(new TickwireMessage(Rig.STREAM, client.bytes("x".repeat(Rig.MAX_MESSAGE_BYTES))));

        assertThat(rig.nextAccepted().next()).hasSize(Rig.MAX_MESSAGE_BYTES);
    }

    @Test
    void aFlushLeavesABacklogAlone() throws Exception {
        rig.linkBytesPerSecond = 1_000_000;
        rig.clientEndpoint.set(Timing.CLOSE_TIMEOUT, ofMillis(10));
        rig.serverEndpoint.set(Timing.CLOSE_TIMEOUT, ofMillis(10));
        Peer client = rig.listen().connect();
        rig.nextAccepted();
        rig.cutLinks();
        Endpoint endpoint = client.tickwire().connection().endpoint();
        long refusals = client.channel
                .eventLoop()
                .submit(() -> {
                    for (int i = 0; i < 500; i++) {
                        client.channel.writeAndFlush(client.bytes("x".repeat(2000)));
                        client.channel.writeAndFlush(new TickwireMessage(STATE, client.bytes("x")));
                    }
                    return endpoint.counters().get("sends_back_pressured");
                })
                .get();

        assertThat(refusals).isOne();
    }

    @Test
    void aClientTriesEveryAddressOfItsTicketsName(@TempDir Path directory) throws Exception {
        Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.2 game.test\n127.0.0.1 game.test\n");
        rig.listen();
        Process client = OtherJvm.start(
                List.of("-Djdk.net.hosts.file=" + hosts), OtherJvm.Scene.CLOSE, "game.test", rig.address.getPort());

        rig.nextAccepted().expect(OtherJvm.LAST_WORDS);
        assertThat(client.waitFor()).isZero();
    }

    @Test
    void aNameThatOnlyTheApplicationsResolverKnowsIsReached() throws Exception {
        rig.listen();
        Ticket ticket = Ticket.pinned(InetSocketAddress.createUnresolved("localhost", 1), Rig.KEY.publicKey());
        InetAddress elsewhere = InetAddress.getByAddress("localhost", new byte[] {127, 0, 0, 2});
        try (DatagramSocket reached = new DatagramSocket(0, elsewhere)) {
            rig.client.option(TickwireChannel.TICKET, ticket);
            rig.address = new InetSocketAddress(elsewhere, reached.getLocalPort());
            rig.dial(new Peer(List.of()));
            DatagramPacket hello = new DatagramPacket(new byte[2000], 2000);
            reached.setSoTimeout(Rig.WAIT_SECONDS * 1000);
            reached.receive(hello);

            assertThat(hello.getLength()).isPositive();
        } catch (BindException onlyOneLoopbackAddress) {
            Assumptions.abort("127.0.0.2 is not local here");
        }
    }

    @Test
    void aPortThatChildrenHoldIsNotGivenToAnotherBuilder() throws Exception {
        rig.listen().connect();
        rig.nextAccepted();
        Rig.done(rig.listener.close()).sync();
        rig.server.option(TickwireServerChannel.ENDPOINT, Rig.builder().key(Key.insecureFromSeed(2)));

        assertThat(Rig.done(rig.server.bind(rig.address)).cause())
                .isInstanceOf(BindException.class)
                .hasMessageContaining("children");
    }

    @Test
    void aFailedConnectNamesItsCause() throws Exception {
        rig.listen();
        rig.client.option(
                TickwireChannel.TICKET,
                Ticket.pinned(rig.address, Key.insecureFromSeed(2).publicKey()));
        Peer client = new Peer(List.of());
        assertThat(Rig.done(rig.dial(client)).cause()).isInstanceOf(ConnectException.class);
        assertThat(client.tickwire().closeReason().map(CloseReason::cause)).contains(Cause.WRONG_KEY);

        rig.client.option(TickwireChannel.JOIN_PAYLOAD, new byte[5000]);
        assertThat(Rig.done(rig.dial(new Peer(List.of()))).cause()).isInstanceOf(IllegalArgumentException.class);
        rig.clientEndpoint.set(Timing.KEEP_ALIVE, ofMillis(60_000));
        Rig.await("the clients' endpoint to close", () -> Rig.threads("tickwire-netty") == 1);
        assertThat(Rig.done(rig.dial(new Peer(List.of()))).cause()).hasMessageContaining("keepAlive");
        rig.client.option(TickwireChannel.TICKET, null);
        assertThat(Rig.done(rig.dial(new Peer(List.of()))).cause()).hasMessageContaining("TickwireChannel.TICKET");
    }

    @Test
    void aConnectTimesOutOrIsCancelled() throws Exception {
        try (DatagramSocket silent = new DatagramSocket(Rig.ANY_PORT)) {
            rig.address = (InetSocketAddress) silent.getLocalSocketAddress();
            Peer impatient = new Peer(List.of());
            ChannelFuture cancelled = rig.dial(impatient);
            rig.client.option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 100);
            assertThat(Rig.done(rig.dial(new Peer(List.of()))).cause()).isInstanceOf(ConnectTimeoutException.class);

            assertThat(cancelled.cancel(false)).isTrue();
            impatient.awaitEnd();
        }
    }

    @Test
    void thePortIsFreeAsSoonAsAnIdleServerHasClosed() throws Exception {
        rig.listen();
        for (int i = 0; i < 5; i++) {
            Rig.done(rig.listener.close()).sync();
            rig.listener = Rig.done(rig.server.bind(rig.address)).sync().channel();
        }
        assertThat(rig.connect().channel.isActive()).isTrue();
    }

    @Test
    void manyClientsShareAnEndpointAndUnreadMessagesAreReleased() throws Exception {
        rig.server.childOption(ChannelOption.AUTO_READ, false);
        rig.listen();
        for (int i = 0; i < 10; i++) {
            Peer client = rig.connect();
            client.channel.writeAndFlush(client.bytes("x".repeat(50_000)));
            Connection connection = rig.nextAccepted().tickwire().connection();
            Rig.await("its bytes", () -> connection.stats().bytesReceived() > 50_000);
        }
        assertThat(Rig.threads("tickwire-netty")).isEqualTo(2);
        assertThat(((TickwireServerChannel) rig.listener).endpoint().connectionCount())
                .isEqualTo(10);
    }

    private static Throwable failureOf(Peer peer, Object message) throws InterruptedException {
        return Rig.done(peer.channel.writeAndFlush(message)).cause();
    }
}
