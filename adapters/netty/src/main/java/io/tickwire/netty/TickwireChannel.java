package io.tickwire.netty;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.netty.buffer.ByteBuf;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Message;
import io.tickwire.Ticket;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One Tickwire connection as a Netty channel. Plain {@link ByteBuf}s are written to and read from the stream: the
 * protocol's first reliable ordered channel with no time to live, which stands in for TCP's bytes. The other channels
 * carry {@link TickwireMessage}s.
 */
public final class TickwireChannel extends AbstractChannel implements SocketChannel {
    /**
     * Describes a client's endpoint, in place of {@link #factory}. Channels with the same builder share one. The
     * builder is taken over, and its threading is set.
     */
    public static final ChannelOption<Endpoint.Builder> ENDPOINT =
            ChannelOption.valueOf(TickwireChannel.class, "ENDPOINT");

    /**
     * Whom a client trusts, and its token. A client with a builder of its own needs one. The address given to
     * {@code connect} replaces the ticket's.
     */
    public static final ChannelOption<Ticket> TICKET = ChannelOption.valueOf(TickwireChannel.class, "TICKET");

    /** The bytes that a client shows to {@link TickwireServerChannel#ON_JOIN}. */
    public static final ChannelOption<byte[]> JOIN_PAYLOAD =
            ChannelOption.valueOf(TickwireChannel.class, "JOIN_PAYLOAD");

    private static final List<ChannelOption<?>> OPTIONS = List.of(ENDPOINT, TICKET, JOIN_PAYLOAD);
    private static final ChannelMetadata METADATA = new ChannelMetadata(false);
    /** The loop's other channels get a turn after this many messages. */
    private static final int MESSAGES_PER_READ = 64;

    private final TransportConfig config = new TransportConfig(this, OPTIONS, this::cancelRead);
    private final LoopBinding loop = new LoopBinding(this);
    private final Inbound inbound = new Inbound();
    private final Receipts receipts = new Receipts();
    private final Departure departure = new Departure(receipts, loop);
    private final LocalAddress localAddress = new LocalAddress();
    private final Queue<Write> unflushed = new ArrayDeque<>();
    private final Queue<Write> flushed = new ArrayDeque<>();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final AtomicBoolean mayWrite = new AtomicBoolean();
    private final Runnable catchUp = this::catchUp;

    // What the poller has seen.
    private volatile @Nullable Connection connection;
    private volatile @Nullable EndpointPoller poller;
    private volatile boolean opened;
    private volatile @Nullable CloseReason endReason;

    // What the pipeline has been told. The channel is connected once it has an outbound side.
    private volatile @Nullable Outbound outbound;
    private volatile boolean closed;
    private volatile String closeText = "";
    private volatile boolean inputShut;
    private volatile boolean outputShut;
    private volatile boolean mustSendEnd;
    private CompletableFuture<Void> closeDone = CompletableFuture.completedFuture(null);
    private @Nullable ChannelPromise connecting;
    private boolean readPending;

    /**
     * Is for {@code Bootstrap.channel}. Without {@link #ENDPOINT}, it speaks a protocol that has only the stream. If it
     * has no {@link #TICKET} either, it encrypts but takes whoever answers for the server.
     */
    public TickwireChannel() {
        super(null);
    }

    TickwireChannel(TickwireServerChannel parent, Connection accepted, EndpointPoller poller) {
        super(parent);
        this.poller = poller;
        connection = accepted;
        outbound = new Outbound(accepted, receipts, config);
    }

    /**
     * Returns what {@code Bootstrap.channelFactory} needs. Its channels share an endpoint, which is open while any of
     * them is. The factory takes the builder over, and sets its threading.
     */
    public static ChannelFactory<TickwireChannel> factory(Endpoint.Builder builder) {
        requireNonNull(builder, "builder");
        return () -> {
            TickwireChannel channel = new TickwireChannel();
            channel.config.setOption(ENDPOINT, builder);
            return channel;
        };
    }

    /**
     * Returns the connection, for its figures, id, token and attachment, or to kick it. Send through the channel.
     *
     * @throws NotYetConnectedException if the channel has never been active
     */
    public Connection connection() {
        if (outbound == null) {
            throw new NotYetConnectedException();
        }
        return requireNonNull(connection);
    }

    /** Returns why the connection ended or the attempt to connect failed, once either end has made that known. */
    public Optional<CloseReason> closeReason() {
        CloseReason reason = endReason;
        return Optional.ofNullable(
                reason == null && closed ? new CloseReason(CloseReason.Cause.CLOSED, closeText, false) : reason);
    }

    /** Is like {@link #close()}, with a reason that the peer sees. */
    public ChannelFuture close(String reason) {
        if (!closed) {
            closeText = requireNonNull(reason, "reason");
        }
        return close();
    }

    @Override
    public @Nullable TickwireServerChannel parent() {
        return (TickwireServerChannel) super.parent();
    }

    @Override
    public SocketChannelConfig config() {
        return config;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isOpen() {
        return !closed;
    }

    @Override
    public boolean isActive() {
        return !closed && outbound != null;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return outbound == null ? null : localAddress.of(connection());
    }

    /** Returns the peer's address, which changes when the peer moves to another network. */
    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return outbound == null ? null : connection().remoteAddress();
    }

    @Override
    public boolean isInputShutdown() {
        return inputShut || !isActive();
    }

    @Override
    public boolean isOutputShutdown() {
        return outputShut || !isActive();
    }

    @Override
    public boolean isShutdown() {
        return isInputShutdown() && isOutputShutdown();
    }

    @Override
    public ChannelFuture shutdownInput() {
        return shutdownInput(newPromise());
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        return whileActive(promise, it -> {
            shutInput();
            it.trySuccess();
        });
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return shutdownOutput(newPromise());
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        return whileActive(promise, ((ConnectionUnsafe) unsafe())::shutdownOutput);
    }

    @Override
    public ChannelFuture shutdown() {
        return shutdown(newPromise());
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        return whileActive(promise, it -> {
            shutInput();
            ((ConnectionUnsafe) unsafe()).shutdownOutput(it);
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It is the promise itself.
    private ChannelFuture whileActive(ChannelPromise promise, Consumer<ChannelPromise> action) {
        if (!eventLoop().inEventLoop()) {
            eventLoop().execute(() -> whileActive(promise, action));
        } else if (isActive()) {
            action.accept(promise);
        } else {
            promise.tryFailure(closed ? new ClosedChannelException() : new NotYetConnectedException());
        }
        return promise;
    }

    // The poller's calls. Each leaves its news in a field, and has the event loop catch up.

    void onDialled(Connection dialled, EndpointPoller by) {
        poller = by;
        connection = dialled;
        if (closed) { // The close may have found no connection yet.
            dialled.close(closeText);
        }
    }

    void onOpened() {
        opened = true;
        schedule();
    }

    void onMessage(Connection from, Message message) {
        inbound.offer(from, message, config.getAllocator());
        schedule();
    }

    void onWritable() {
        mayWrite.set(true);
        schedule();
    }

    void onReceipt() {
        receipts.onReceipt();
        if (requireNonNull(outbound).wantsRoom()) { // The engine would tell only once its queue is half empty.
            onWritable();
        }
    }

    void onEnded(CloseReason reason) {
        endReason = reason;
        onWritable(); // Writes that wait for room must now fail.
        departure.onEnded();
    }

    /** Ends a child that was never accepted. */
    void reset(String reason) {
        closeText = reason;
        config.setSoLinger(0);
        doClose();
    }

    Departure departure() {
        return departure;
    }

    /** Returns what completes when the pipeline has had the messages that it is ready to read. */
    CompletableFuture<Void> whenRead() {
        return loop.when(() -> !readPending || inbound.isEmpty());
    }

    private void schedule() {
        if (!scheduled.get() && scheduled.compareAndSet(false, true)) {
            loop.execute(catchUp); // If there is no loop yet, registering catches up.
        }
    }

    // The event loop's side.

    private void catchUp() {
        if (!loop.inEventLoop()) { // The channel has moved to another loop, or is between two.
            return;
        }
        scheduled.set(false);
        loop.closeIfShuttingDown();
        CloseReason ended = endReason; // Read first: the opening and every message come before it.
        if (connecting != null && opened) {
            finishConnecting(connecting);
        } else if (connecting != null && ended != null) {
            String text = describe(ended) + ": " + requireNonNull(connection).remoteAddress();
            boolean timedOut = ended.cause() == CloseReason.Cause.CONNECT_TIMED_OUT;
            failConnecting(timedOut ? new ConnectTimeoutException(text) : new ConnectException(text));
        }
        if (isActive() && mayWrite.getAndSet(false)) {
            resumeWriting(requireNonNull(outbound));
        }
        readMessages();
        if (isActive() && ended != null && inbound.isEmpty()) {
            reportEnd(ended);
        }
    }

    private void resumeWriting(Outbound out) {
        if (mustSendEnd) {
            mustSendEnd = !out.sendEnd();
        }
        out.onRoom();
        ((ConnectionUnsafe) unsafe()).writeFlushed();
    }

    /** As on TCP, it takes a read or a write to find a clean end. A handler may yet hold messages that it has read. */
    private void reportEnd(CloseReason ended) {
        boolean byClose =
                ended.cause() == CloseReason.Cause.CLOSED || ended.cause() == CloseReason.Cause.CLOSED_BY_PEER;
        if (!byClose || ended.unconfirmedData()) {
            pipeline().fireExceptionCaught(new SocketException(describe(ended)));
            unsafe().close(unsafe().voidPromise());
            return;
        }
        if (readPending && !inputShut) {
            readPending = false;
            pipeline().fireChannelReadComplete();
            onEndOfInput();
        }
        if (requireNonNull(outbound).foundClosed() || ended.cause() == CloseReason.Cause.CLOSED) {
            unsafe().close(unsafe().voidPromise());
        }
    }

    private void onEndOfInput() {
        if (!isActive() || !config.isAllowHalfClosure()) {
            unsafe().close(unsafe().voidPromise());
            return;
        }
        shutInput();
        pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        if (isActive()) {
            pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
        }
    }

    private void shutInput() {
        inputShut = true;
        inbound.close();
    }

    /** The text may be the peer's, and an exception's message ends up in logs. */
    private static String describe(CloseReason reason) {
        return reason.toString().replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
    }

    private void finishConnecting(ChannelPromise promise) {
        connecting = null;
        outbound = new Outbound(requireNonNull(connection), receipts, config);
        boolean wanted = promise.trySuccess();
        pipeline().fireChannelActive();
        if (!wanted) {
            unsafe().close(unsafe().voidPromise());
        }
    }

    private void failConnecting(Throwable cause) {
        ChannelPromise promise = connecting;
        if (promise != null) {
            connecting = null;
            promise.tryFailure(cause);
            unsafe().close(unsafe().voidPromise());
        }
    }

    private void readMessages() {
        if (!isActive() || !readPending || inbound.isEmpty()) {
            return;
        }
        int count = 0;
        boolean atEnd = false;
        for (TickwireMessage message = inbound.poll(); message != null; ) {
            readPending = false;
            boolean stream = requireNonNull(outbound).isStream(message.channel());
            atEnd = stream && Streams.isEnd(message.content());
            if (atEnd) {
                message.release();
                break;
            }
            pipeline().fireChannelRead(stream ? message.content() : message);
            message = ++count < MESSAGES_PER_READ && config.isAutoRead() && loop.inEventLoop() ? inbound.poll() : null;
        }
        pipeline().fireChannelReadComplete(); // With autoRead, this asks for the next read.
        if (atEnd) {
            onEndOfInput();
        }
    }

    private void cancelRead() {
        loop.run(() -> readPending &= config.isAutoRead());
    }

    @Override
    protected void doBeginRead() {
        readPending = true;
        if (!inputShut && (endReason != null || !inbound.isEmpty())) {
            schedule();
        }
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        Write.Entry entry = Write.entryFor(message, alloc());
        unflushed.add(entry.write());
        return entry;
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer buffer) throws Exception {
        if (requireNonNull(outbound).flush(flushed, buffer) || endReason != null) {
            onWritable();
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    protected void doShutdownOutput() {
        outputShut = true;
        requireNonNull(outbound).requireEndable();
        // The peer may close when it reads the end, so that must not overtake messages on other channels.
        receipts.whenSettled().thenRun(() -> {
            mustSendEnd = true;
            onWritable();
        });
    }

    @Override
    protected void doClose() {
        if (closed) {
            return;
        }
        closed = true;
        Connection current = connection;
        if (current != null) {
            TickwireServerChannel server = parent();
            CompletableFuture<Void> released =
                    server == null ? CompletableFuture.completedFuture(null) : server.releasePort();
            closeDone = departure.begin(
                    current,
                    closeText,
                    config.getSoLinger(),
                    released,
                    requireNonNull(poller).isExiting());
        }
        inbound.close();
        ChannelPromise promise = connecting;
        connecting = null;
        if (promise != null) {
            promise.tryFailure(new ClosedChannelException());
        }
    }

    @Override
    protected void doDisconnect() {
        doClose();
    }

    @Override
    protected void doBind(SocketAddress address) throws BindException {
        LocalAddress.requireAny(address);
    }

    @Override
    @SuppressWarnings("deprecation") // Netty 4.2 prefers forms that 4.1 lacks.
    protected void doRegister() {
        loop.register(eventLoop());
        loop.execute(catchUp);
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
    protected @Nullable SocketAddress localAddress0() {
        return localAddress();
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return remoteAddress();
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new ConnectionUnsafe();
    }

    private final class ConnectionUnsafe extends AbstractUnsafe {
        @Override
        public void connect(SocketAddress remote, @Nullable SocketAddress local, ChannelPromise promise) {
            if (promise.isDone() || !ensureOpen(promise)) {
                return;
            }
            if (isActive() || connecting != null) {
                promise.tryFailure(isActive() ? new AlreadyConnectedException() : new ConnectionPendingException());
                return;
            }
            connecting = promise;
            try {
                if (local != null) {
                    doBind(local);
                }
                if (!(remote instanceof InetSocketAddress address)) {
                    throw new UnsupportedAddressTypeException();
                }
                byte[] payload = requireNonNullElse(config.getOption(JOIN_PAYLOAD), new byte[0]);
                new Dial(TickwireChannel.this, payload, cause -> loop.execute(() -> failConnecting(cause)))
                        .start(config.getOption(ENDPOINT), config.getOption(TICKET), address, promise);
            } catch (RuntimeException | BindException refused) {
                failConnecting(refused);
            }
        }

        /** The pipeline hears of a close at once, even when its future has something to wait for. */
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // Hurrying cannot fail.
        public void close(ChannelPromise promise) {
            if (promise.setUncancellable()) {
                super.close(voidPromise());
                loop.delayShutdown(closeDone.thenRun(promise::trySuccess), departure::hurry);
            }
        }

        @Override
        protected void flush0() {
            for (Write write = unflushed.poll(); write != null; write = unflushed.poll()) {
                flushed.add(write);
            }
            writeFlushed();
        }

        void writeFlushed() {
            super.flush0();
        }
    }
}
