package io.tickwire.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.tickwire.Ticket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A client in a process of its own, which writes its last words and goes. */
final class OtherJvm {
    /** What it waits for before it goes. */
    enum Scene {
        WRITE,
        CLOSE,
        CLOSE_IN_A_SHUTDOWN_HOOK,
        SHUTDOWN_THEN_HALT
    }

    static final String LAST_WORDS = "goodbye ".repeat(10_000);

    private OtherJvm() {}

    static Process start(List<String> flags, Scene scene, String host, int port) throws IOException {
        List<String> command = new ArrayList<>(flags);
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(OtherJvm.class.getName(), scene.name(), host, String.valueOf(port)));
        return new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    @SuppressWarnings("deprecation") // Netty 4.1 has no other event loop.
    public static void main(String[] args) throws Exception {
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        InetSocketAddress server = InetSocketAddress.createUnresolved(args[1], Integer.parseInt(args[2]));
        EventLoopGroup group = new NioEventLoopGroup(1);
        Channel channel = new Bootstrap()
                .group(group)
                .channelFactory(TickwireChannel.factory(Rig.builder()))
                .option(TickwireChannel.TICKET, Ticket.pinned(server, Rig.KEY.publicKey()))
                .handler(new ChannelInboundHandlerAdapter())
                .connect(server)
                .sync()
                .channel();
        switch (Scene.valueOf(args[0])) {
            case WRITE -> write(channel);
            case CLOSE -> write(channel).close().sync();
            case CLOSE_IN_A_SHUTDOWN_HOOK ->
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(100, MILLISECONDS))
                            .join();
                    write(channel).close().syncUninterruptibly();
                }));
            case SHUTDOWN_THEN_HALT -> {
                write(channel);
                group.shutdownGracefully(0, 1, SECONDS).sync();
                Runtime.getRuntime().halt(0);
            }
        }
        System.exit(0);
    }

    private static Channel write(Channel channel) {
        return channel.writeAndFlush(Unpooled.copiedBuffer(LAST_WORDS, ISO_8859_1))
                .syncUninterruptibly()
                .channel();
    }
}
