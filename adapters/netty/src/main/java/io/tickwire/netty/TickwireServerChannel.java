package io.tickwire.netty;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.channel.AbstractServerChannel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.JoinRequest;
import io.tickwire.Key;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.NotYetBoundException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A listening endpoint as a Netty server channel, whose children are {@link TickwireChannel}s. As with TCP, closing it
 * refuses new clients and leaves the children open. They share its port, which is free when the close of the last of
 * them all completes. Until then, a server channel with the same builder can bind it again.
 */
public final class TickwireServerChannel extends AbstractServerChannel implements ServerSocketChannel {
    /**
     * Describes the endpoint, in place of {@link #factory}. It is the same option as {@link TickwireChannel#ENDPOINT}.
     */
    public static final ChannelOption<Endpoint.Builder> ENDPOINT = TickwireChannel.ENDPOINT;

    /** Decides on the server's event loop, at once or later, whether a client may join. By default each may. */
    public static final ChannelOption<Consumer<JoinRequest>> ON_JOIN =
            ChannelOption.valueOf(TickwireServerChannel.class, "ON_JOIN");

    static final String CLOSED = "the server is closed";

    private final TransportConfig config = new TransportConfig(this, List.of(ENDPOINT, ON_JOIN), this::cancelRead);
    private final LoopBinding loop = new LoopBinding(this);
    private final Acceptor acceptor = new Acceptor();
    private final Queue<JoinRequest> joins = new ConcurrentLinkedQueue<>();
    /** Clients that are connected and wait for a read, as those in TCP's backlog do. */
    private final BlockingQueue<TickwireChannel> backlog = new LinkedBlockingQueue<>();

    private volatile @Nullable CompletableFuture<ServerPort> binding;
    private volatile @Nullable ServerPort port;
    private volatile boolean bound;
    private volatile boolean closed;
    private boolean readPending;

    /**
     * Is for {@code ServerBootstrap.channel}. Without {@link #ENDPOINT}, it serves
     * {@linkplain TickwireChannel#TickwireChannel() clients that have none either}, with a key that lasts as long as
     * the process.
     */
    public TickwireServerChannel() {
        pipeline().addFirst(new Binder());
    }

    /** Returns what {@code ServerBootstrap.channelFactory} needs. It takes the builder over, and sets its threading. */
    public static ChannelFactory<TickwireServerChannel> factory(Endpoint.Builder builder) {
        requireNonNull(builder, "builder");
        return () -> {
            TickwireServerChannel channel = new TickwireServerChannel();
            channel.config.setOption(ENDPOINT, builder);
            return channel;
        };
    }

    /**
     * Returns the endpoint, for its meters or to stop accepting. Do not poll or close it.
     *
     * @throws NotYetBoundException if the channel has never been active
     */
    public Endpoint endpoint() {
        if (!bound) {
            throw new NotYetBoundException();
        }
        return requireNonNull(port).endpoint();
    }

    /**
     * Is like {@link Endpoint#drain}, but keeps step with the event loops, so that what a pipeline writes as it reads a
     * message is still delivered.
     *
     * @throws NotYetBoundException if the channel has never been active
     */
    public void drain(String reason, Duration deadline) {
        requireNonNull(reason, "reason");
        if (deadline.isNegative()) {
            throw new IllegalArgumentException("the deadline is negative: " + deadline);
        }
        if (!bound) {
            throw new NotYetBoundException();
        }
        requireNonNull(port).drain(reason, deadline);
    }

    @Override
    public ServerSocketChannelConfig config() {
        return config;
    }

    @Override
    public boolean isOpen() {
        return !closed;
    }

    @Override
    public boolean isActive() {
        return bound && !closed;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return bound ? endpoint().localAddress() : null;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return null;
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return localAddress();
    }

    @Override
    protected void doBind(SocketAddress address) {
        if (bound) {
            throw new AlreadyBoundException();
        }
        bound = true;
    }

    @Override
    protected void doBeginRead() {
        readPending = true;
        if (!backlog.isEmpty()) {
            loop.execute(this::catchUp);
        }
    }

    private void cancelRead() {
        loop.run(() -> readPending &= config.isAutoRead());
    }

    /** Has what waits dealt with, from any thread. Between two loops it waits on, and registering catches up. */
    private void schedule() {
        if (closed) {
            turnAway();
        } else {
            loop.execute(this::catchUp);
        }
    }

    private void catchUp() {
        if (!loop.inEventLoop()) {
            return;
        }
        loop.closeIfShuttingDown();
        for (JoinRequest request = joins.poll(); request != null; request = joins.poll()) {
            decide(request);
        }
        TickwireChannel child = readPending ? backlog.poll() : null;
        if (child != null) {
            readPending = false;
            pipeline().fireChannelRead(child);
            pipeline().fireChannelReadComplete(); // With autoRead, this asks for the next read.
        }
    }

    private void decide(JoinRequest request) {
        if (!config.isAutoRead() && backlog.size() >= Math.max(1, config.getBacklog())) {
            request.refuse("the server's backlog is full");
            return;
        }
        Consumer<JoinRequest> onJoin = requireNonNullElse(config.getOption(ON_JOIN), JoinRequest::accept);
        try {
            onJoin.accept(request);
        } catch (RuntimeException | Error failure) {
            request.refuse("the server could not handle the request");
            pipeline().fireExceptionCaught(failure);
        }
    }

    private void turnAway() {
        for (JoinRequest request = joins.poll(); request != null; request = joins.poll()) {
            request.refuse(CLOSED);
        }
        for (TickwireChannel child = backlog.poll(); child != null; child = backlog.poll()) {
            child.reset(CLOSED);
        }
    }

    /** Returns what completes when the port is free, or at once if a channel that is open still needs it. */
    CompletableFuture<Void> releasePort() {
        CompletableFuture<ServerPort> attempt = binding;
        return attempt == null || !closed
                ? CompletableFuture.completedFuture(null)
                : attempt.thenCompose(held -> held.release(acceptor)).exceptionally(neverBound -> null);
    }

    private CompletableFuture<Void> stopListening() {
        closed = true;
        turnAway();
        return releasePort();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A close that is forced waits for nothing.
    protected void doClose() {
        if (!closed) {
            stopListening();
        }
    }

    @Override
    @SuppressWarnings("deprecation") // Netty 4.2 prefers forms that 4.1 lacks.
    protected void doRegister() {
        loop.register(eventLoop());
        schedule();
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void doDeregister() {
        loop.deregister();
    }

    @Override
    protected boolean isCompatible(EventLoop eventLoop) {
        return LoopBinding.isCompatible(eventLoop);
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, @Nullable SocketAddress local, ChannelPromise promise) {
                safeSetFailure(promise, new UnsupportedOperationException("a server channel cannot connect"));
            }

            /** Holds the close back, so that the port can be bound again right after. */
            @Override
            protected @Nullable Executor prepareToClose() {
                CompletableFuture<Void> released = stopListening();
                if (eventLoop().isShuttingDown()) {
                    loop.delayShutdown(released, () -> {});
                    return null;
                }
                return finishClosing -> loop.delayShutdown(released.thenRun(finishClosing), () -> {});
            }
        };
    }

    /**
     * Listening can read and lock a file, and Netty's own bind cannot wait. So this holds it back until that is done.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The promise has the outcome.
    private final class Binder extends ChannelOutboundHandlerAdapter {
        @Override
        public void bind(ChannelHandlerContext context, SocketAddress address, ChannelPromise promise) {
            if (!(address instanceof InetSocketAddress local)) {
                throw new UnsupportedAddressTypeException();
            }
            if (closed) {
                context.bind(address, promise);
                return;
            }
            if (binding != null) {
                throw new AlreadyBoundException();
            }
            if (local.isUnresolved()) {
                throw new UnresolvedAddressException();
            }
            if (!promise.setUncancellable()) {
                return;
            }
            Endpoint.Builder builder = config.getOption(ENDPOINT);
            CompletableFuture<ServerPort> attempt =
                    ServerPort.bind(builder == null ? DefaultEndpoint.BUILDER : builder, local, acceptor);
            binding = attempt;
            attempt.whenComplete((held, failure) -> {
                if (failure == null) {
                    port = held;
                    context.bind(address, promise);
                } else {
                    binding = null;
                    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
                    promise.tryFailure(cause instanceof UncheckedIOException io ? io.getCause() : cause);
                }
            });
        }
    }

    /** Makes the key only if it is needed. */
    private static final class DefaultEndpoint {
        static final Endpoint.Builder BUILDER =
                Endpoint.builder(Streams.DEFAULT_PROTOCOL).key(Key.generate());
    }

    /** Passes the poller's news to the event loop. */
    private final class Acceptor implements EndpointPoller.Listener {
        @Override
        public void onJoin(JoinRequest request) {
            joins.add(request);
            schedule();
        }

        @Override
        public TickwireChannel onOpen(Connection connection, EndpointPoller poller) {
            TickwireChannel child = new TickwireChannel(TickwireServerChannel.this, connection, poller);
            backlog.add(child);
            schedule();
            return child;
        }

        @Override
        public void onFailure(Throwable cause) {
            loop.execute(() -> {
                pipeline().fireExceptionCaught(cause);
                unsafe().close(unsafe().voidPromise());
            });
        }
    }
}
