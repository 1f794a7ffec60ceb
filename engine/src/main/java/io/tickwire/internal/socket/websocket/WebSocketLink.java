package io.tickwire.internal.socket.websocket;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.GatewaySocket;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Route;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One WebSocket, with a datagram in each binary message. The JDK's threads call the listener, and the agent the rest.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed send ends the link through fail().
final class WebSocketLink implements GatewaySocket, WebSocket.Listener {
    /** The most that a gateway carries. */
    private static final int MAX_DATAGRAM_BYTES = 1472;

    /** In each direction. Beyond it reading stops, and sends are refused. */
    private static final int QUEUED_DATAGRAMS = 1024;

    private static final int CLOSE_SECONDS = 2;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Arrival(byte[] bytes, long timeNs) {}

    private final WebSocketNetwork network;
    private final Receiver receiver;
    private final Runnable onChange;
    private final Route route = Route.to(new InetSocketAddress(0), this);
    private final Datagram datagram = new Datagram();
    private final ByteBuffer offHeap = ByteBuffer.allocateDirect(MAX_DATAGRAM_BYTES);

    // Between the threads.
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean inLine = new AtomicBoolean();
    private final AtomicInteger unsent = new AtomicInteger();
    private volatile InetSocketAddress gateway = new InetSocketAddress(0);
    private volatile @Nullable WebSocket socket;
    private volatile @Nullable String failure;
    private volatile boolean closed;

    /** The listener's: the parts of a message so far. */
    private final ByteBuffer message = ByteBuffer.allocate(MAX_DATAGRAM_BYTES);

    /** The JDK takes one send at a time, so each follows the last. Null until the agent has seen the socket open. */
    private @Nullable CompletableFuture<WebSocket> lastSend;

    WebSocketLink(WebSocketNetwork network, Receiver receiver, Runnable onChange) {
        this.network = network;
        this.receiver = receiver;
        this.onChange = onChange;
        route.carriage = Carriage.WEBSOCKET;
    }

    /** Behind an HTTP proxy the name may have no address here, and the wildcard stands for it. */
    void setGateway(InetSocketAddress address) {
        gateway = address.isUnresolved() ? new InetSocketAddress(address.getPort()) : address;
    }

    @Override
    public void onOpen(WebSocket opened) {
        socket = opened;
        if (closed) {
            opened.abort();
        }
        opened.request(QUEUED_DATAGRAMS);
        signal();
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket from, ByteBuffer part, boolean last) {
        if (part.remaining() > message.remaining()) {
            from.abort();
            fail("it sent a message that is too large");
        } else if (message.put(part).position() > 0 && last) {
            byte[] bytes = new byte[message.position()];
            message.flip().get(bytes).clear();
            arrivals.add(new Arrival(bytes, System.nanoTime()));
            signal();
        } else {
            from.request(1);
        }
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket from, int status, String reason) {
        fail("it closed the WebSocket");
        return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
        fail(error);
    }

    void fail(Throwable error) {
        Throwable cause = error;
        while (cause.getCause() != null
                && !(cause instanceof WebSocketHandshakeException)
                && !(cause instanceof ConnectException)) {
            cause = cause.getCause();
        }
        if (cause instanceof WebSocketHandshakeException refusal) {
            fail("it answered with HTTP status " + refusal.getResponse().statusCode());
        } else {
            fail(
                    cause instanceof ConnectException
                            ? "no TCP connection"
                            : Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
        }
    }

    private void fail(String why) {
        if (failure == null) {
            failure = why;
            signal();
        }
    }

    private void signal() {
        if (!inLine.getAndSet(true)) {
            network.onReady(this);
        }
    }

    /** Passes on what has happened, with up to {@code budget} datagrams, and returns their number. */
    int receive(int budget) {
        inLine.set(false);
        WebSocket opened = socket;
        if (opened != null && lastSend == null && !closed) {
            lastSend = completedFuture(opened);
            route.remote.set(gateway);
            onChange.run();
        }
        int count = 0;
        for (; count < budget && lastSend != null && !closed && !arrivals.isEmpty(); count++) {
            deliver(arrivals.remove());
        }
        if (opened != null && count > 0) {
            opened.request(count);
        }
        if (closed) {
            arrivals.clear();
        } else if (!arrivals.isEmpty()) {
            signal();
        } else if (failure != null) {
            onChange.run();
        }
        return count;
    }

    private void deliver(Arrival arrival) {
        datagram.buffer.wrap(offHeap.put(0, arrival.bytes), 0, arrival.bytes.length);
        datagram.route.set(route);
        datagram.arrivalNs = arrival.timeNs;
        datagram.stamp = Datagram.Stamp.MERGED; // TCP's deliveries say nothing of the gaps on the wire.
        receiver.onDatagram(datagram);
    }

    @Override
    public boolean send(Route to, UnsafeBuffer buffer, int offset, int length) {
        if (unsent.get() >= QUEUED_DATAGRAMS) {
            return false;
        }
        // What goes into a dead socket must count as lost, since it is the missing ACK that starts the search for
        // another.
        if (length <= MAX_DATAGRAM_BYTES && lastSend != null && isOpen()) {
            byte[] bytes = new byte[length];
            buffer.getBytes(offset, bytes);
            unsent.incrementAndGet();
            lastSend = lastSend.thenCompose(open -> open.sendBinary(ByteBuffer.wrap(bytes), true))
                    .whenComplete(this::onSent);
        }
        return true;
    }

    private void onSent(@Nullable WebSocket open, @Nullable Throwable error) {
        unsent.decrementAndGet();
        if (error != null) {
            fail(error);
        }
    }

    /** What was sent last, such as the connection's close, gets a moment to leave. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        network.onClosed(this);
        WebSocket opened = socket;
        if (opened != null) {
            if (lastSend != null) {
                lastSend.thenCompose(open -> open.sendClose(WebSocket.NORMAL_CLOSURE, ""));
            }
            CompletableFuture.delayedExecutor(CLOSE_SECONDS, SECONDS, Runnable::run)
                    .execute(opened::abort);
        }
    }

    @Override
    public Route route() {
        return route;
    }

    @Override
    public boolean isOpen() {
        return lastSend != null && failure == null && !closed;
    }

    @Override
    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    /** The JDK does not tell a WebSocket's port. */
    @Override
    public InetSocketAddress localAddress() {
        return new InetSocketAddress(0);
    }

    /** Larger datagrams save nothing on a stream. */
    @Override
    public boolean canForbidFragments(Address peer) {
        return false;
    }
}
