package io.tickwire.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/** The last handler of a pipeline, which keeps what it is told, with each message as text. */
final class Peer extends ChannelInboundHandlerAdapter {
    final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    final List<String> events = new CopyOnWriteArrayList<>();
    final List<Throwable> errors = new CopyOnWriteArrayList<>();
    volatile Channel channel;

    private final List<ChannelHandler> before;

    Peer(List<ChannelHandler> before) {
        this.before = before;
    }

    void attach(Channel to) {
        channel = to;
        before.forEach(to.pipeline()::addLast);
        to.pipeline().addLast(this);
    }

    TickwireChannel tickwire() {
        return (TickwireChannel) channel;
    }

    SocketChannel socket() {
        return (SocketChannel) channel;
    }

    /** Reads as much of the stream as is expected, however it was cut. */
    void expect(String stream) throws InterruptedException {
        StringBuilder read = new StringBuilder();
        while (read.length() < stream.length()) {
            read.append(next());
        }
        assertThat(stream.contentEquals(read))
                .as("the stream of %d bytes, as sent", stream.length())
                .isTrue();
    }

    ByteBuf bytes(String text) {
        return channel.alloc().buffer(text.length()).writeBytes(text.getBytes(ISO_8859_1));
    }

    String next() throws InterruptedException {
        String message = messages.poll(Rig.WAIT_SECONDS, SECONDS);
        assertThat(message).as("a message, after %s %s", events, errors).isNotNull();
        return message;
    }

    void awaitEnd() {
        Rig.await("the end, after " + events, () -> events.contains("unregistered"));
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        note(context, "active");
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (!context.channel().eventLoop().inEventLoop() || !events.contains("active")) {
            errors.add(new AssertionError("a read off the event loop, or too early"));
        }
        if (message instanceof TickwireMessage named) {
            messages.add(named.channel() + ":" + named.content().toString(ISO_8859_1));
        } else {
            messages.add(message instanceof ByteBuf bytes ? bytes.toString(ISO_8859_1) : message.toString());
        }
        ReferenceCountUtil.release(message);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        errors.add(cause);
        note(context, "error");
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        note(context, event.getClass().getSimpleName());
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        note(context, "inactive");
    }

    @Override
    public void channelUnregistered(ChannelHandlerContext context) {
        note(context, "unregistered");
    }

    private void note(ChannelHandlerContext context, String event) {
        events.add(context.channel().eventLoop().inEventLoop() ? event : event + " off the event loop");
    }
}
