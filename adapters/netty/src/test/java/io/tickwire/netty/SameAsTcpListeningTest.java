package io.tickwire.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.tickwire.Timing;
import io.tickwire.netty.Rig.Transport;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.List;

/** Bootstraps, options, addresses, accepting and binding again. */
class SameAsTcpListeningTest {
    @OnBothTransports
    void thePortIsFreeWhenTheLastCloseCompletesThoughAPlayerIsLost(Transport transport) throws Exception {
        for (boolean serverFirst : List.of(true, false)) {
            try (Rig rig = new Rig(transport)) {
                rig.linkBytesPerSecond = 1_000_000;
                rig.clientEndpoint.set(Timing.CLOSE_TIMEOUT, Duration.ofMillis(10));
                rig.serverEndpoint.set(Timing.CLOSE_TIMEOUT, Duration.ofHours(1));
                rig.listen().connect();
                Channel child = rig.nextAccepted().channel;
                rig.cutLinks();
                Rig.done((serverFirst ? rig.listener : child).close()).sync();
                Rig.done((serverFirst ? child : rig.listener).close()).sync();

                new DatagramSocket(rig.address).close();
                Rig.pause(); // The JDK frees a TCP port at the loop's next select.
                assertThat(Rig.done(rig.server.bind(rig.address)).cause()).isNull();
            }
        }
    }

    @OnBothTransports
    void aServerBindsAgainWhileItsOldChildrenPlayOn(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen(() -> List.of(new Echo()))) {
            Peer old = rig.connect();
            Channel oldChild = rig.nextAccepted().channel;
            Rig.done(rig.listener.close()).sync();
            Rig.pause(); // The JDK frees a TCP port at the loop's next select.
            Channel again = Rig.done(rig.server.bind(rig.address)).sync().channel();
            old.channel.writeAndFlush(old.bytes("old"));
            old.expect("old");
            Rig.done(oldChild.close()).sync();

            Peer newcomer = rig.connect();
            newcomer.channel.writeAndFlush(newcomer.bytes("new"));
            newcomer.expect("new");
            assertThat(rig.nextAccepted().channel.parent()).isSameAs(again);
        }
    }

    @OnBothTransports
    void clientsConnectAndWriteBeforeTheyAreAcceptedAndFailIfTheyNeverAre(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport)) {
            rig.server.option(ChannelOption.AUTO_READ, false);
            Peer first = rig.listen().connect();
            first.channel.writeAndFlush(first.bytes("early"));
            Rig.pause();
            assertThat(rig.accepted).isEmpty();
            rig.listener.read();
            rig.nextAccepted().expect("early");

            Peer second = rig.connect();
            Rig.pause();
            assertThat(rig.accepted).isEmpty();
            rig.listener.close();
            second.awaitEnd();
            assertThat(second.errors).singleElement().isInstanceOf(IOException.class);
        }
    }

    @OnBothTransports
    void channelsMoveToAnotherLoopAndMissNothing(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen()) {
            Rig.done(rig.listener.deregister()).sync();
            Peer client = new Peer(List.of());
            ChannelFuture connected = rig.dial(client);
            Rig.pause();
            Rig.done(otherLoop(rig, rig.listener).register(rig.listener)).sync();
            Rig.done(connected).sync();
            Peer server = rig.nextAccepted();

            Rig.done(server.channel.deregister()).sync();
            client.channel.writeAndFlush(client.bytes("meanwhile"));
            Rig.pause();
            assertThat(server.messages).isEmpty();
            Rig.done(otherLoop(rig, server.channel).register(server.channel)).sync();
            server.expect("meanwhile");
            assertThat(server.errors).isEmpty();
        }
    }

    private static EventLoop otherLoop(Rig rig, Channel channel) {
        EventLoop next = rig.group.next();
        return next == channel.eventLoop() ? rig.group.next() : next;
    }

    /** A bootstrap warns of each option that a channel does not take. */
    @OnBothTransports
    void theUsualSocketOptionsAreTaken(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen()) {
            SocketChannel client = rig.connect().socket();
            take(client, ChannelOption.TCP_NODELAY, false);
            take(client, ChannelOption.SO_KEEPALIVE, true);
            take(client, ChannelOption.SO_REUSEADDR, true);
            take(client, ChannelOption.SO_SNDBUF, 1 << 16);
            take(client, ChannelOption.SO_RCVBUF, 1 << 16);
            take(client, ChannelOption.SO_LINGER, -1);
            take(client, ChannelOption.IP_TOS, 0x18);
            take(client, NioChannelOption.of(StandardSocketOptions.SO_KEEPALIVE), true);
            take(rig.listener, ChannelOption.SO_REUSEADDR, true);
            take(rig.listener, ChannelOption.SO_RCVBUF, 1 << 16);
            take(rig.listener, ChannelOption.SO_BACKLOG, 100);

            assertThat(((ServerSocketChannel) rig.listener).config().getBacklog())
                    .isEqualTo(100);
            assertThat(client.config().isTcpNoDelay()).isFalse();
            assertThat(client.config().setOption(ChannelOption.valueOf("NO_SUCH_OPTION"), 1))
                    .isFalse();
        }
    }

    private static <T> void take(Channel channel, ChannelOption<T> option, T value) {
        assertThat(channel.config().setOption(option, value)).as(option.name()).isTrue();
        assertThat(channel.config().getOption(option)).as(option.name()).isEqualTo(value);
    }

    @OnBothTransports
    void aClientsAddressIsTheOneThatItsServerSees(Transport transport) throws Exception {
        try (Rig rig = new Rig(transport).listen()) {
            rig.client.localAddress(0);
            Peer client = new Peer(List.of());
            Channel channel = rig.client
                    .handler(client)
                    .remoteAddress(rig.address)
                    .connect()
                    .sync()
                    .channel();

            assertThat(channel.localAddress())
                    .isEqualTo(rig.nextAccepted().channel.remoteAddress());
        }
    }

    @OnBothTransports
    void aProxyDialsItsBackEndByTheClassOfItsFrontEnd(Transport transport) throws Exception {
        boolean tcp = transport == Transport.TCP;
        String sent = Rig.noise(500_000);
        try (Rig rig = new Rig(transport)) {
            ServerBootstrap server = new ServerBootstrap()
                    .group(rig.group)
                    .channel(tcp ? NioServerSocketChannel.class : TickwireServerChannel.class);
            SocketAddress backEnd = server.clone()
                    .childHandler(new Echo())
                    .bind(Rig.ANY_PORT)
                    .sync()
                    .channel()
                    .localAddress();
            Channel proxy = server.childOption(ChannelOption.AUTO_READ, false)
                    .childHandler(new ChannelInitializer<SocketChannel>() {
                        @Override
                        protected void initChannel(SocketChannel front) {
                            ChannelFuture back = new Bootstrap()
                                    .group(front.eventLoop())
                                    .channel(front.getClass())
                                    .option(ChannelOption.AUTO_READ, false)
                                    .handler(new Forwarder(front))
                                    .connect(backEnd);
                            front.pipeline().addLast(new Forwarder(back.channel()));
                            back.addListener(
                                    done -> List.of(front, back.channel()).forEach(Channel::read));
                        }
                    })
                    .bind(Rig.ANY_PORT)
                    .sync()
                    .channel();
            Peer client = new Peer(List.of());
            client.channel = new Bootstrap()
                    .group(rig.group)
                    .channel(tcp ? NioSocketChannel.class : TickwireChannel.class)
                    .handler(client)
                    .connect(proxy.localAddress())
                    .sync()
                    .channel();
            client.channel.writeAndFlush(client.bytes(sent));

            client.expect(sent);
        }
    }

    /** Reads again only when the other side has taken the last read. */
    private static final class Forwarder extends ChannelInboundHandlerAdapter {
        private final Channel to;

        Forwarder(Channel to) {
            this.to = to;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            to.writeAndFlush(message).addListener(done -> context.read());
        }
    }
}
