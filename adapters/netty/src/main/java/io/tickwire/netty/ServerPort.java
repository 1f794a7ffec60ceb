package io.tickwire.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.tickwire.Endpoint;
import io.tickwire.netty.EndpointPoller.Listener;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A bound endpoint. Unlike TCP's, a server's children need its port, so the port outlives the server channel for as
 * long as they do, and passes to the next one that binds it. Its state is the poller thread's.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each outcome reaches a future that is returned.
final class ServerPort {
    private static final Map<InetSocketAddress, ServerPort> BOUND = new ConcurrentHashMap<>();
    /** Peers that have all their data get this long to confirm the close, before the port is let go. */
    private static final int LAST_WORD_MS = 500;

    private final Endpoint.Builder builder;
    private final EndpointPoller poller;
    private final Endpoint endpoint;
    private boolean leaving;

    private ServerPort(Endpoint.Builder builder, EndpointPoller poller, Endpoint endpoint) {
        this.builder = builder;
        this.poller = poller;
        this.endpoint = endpoint;
    }

    static CompletableFuture<ServerPort> bind(Endpoint.Builder builder, InetSocketAddress address, Listener listener) {
        ServerPort held = BOUND.get(keyOf(address));
        if (held == null) {
            return open(builder, address, listener);
        }
        Supplier<CompletableFuture<ServerPort>> afresh =
                () -> held.poller.whenClosed().thenCompose(free -> open(builder, address, listener));
        return held.ask(() -> held.hasUsers() ? held.handOver(builder, listener) : afresh.get(), afresh);
    }

    private static CompletableFuture<ServerPort> open(
            Endpoint.Builder builder, InetSocketAddress address, Listener listener) {
        CompletableFuture<ServerPort> bound = new CompletableFuture<>();
        EndpointPoller poller = new EndpointPoller(builder, it -> it.listen(address));
        poller.submit(
                endpoint -> {
                    ServerPort port = new ServerPort(builder, poller, endpoint);
                    InetSocketAddress key = keyOf(endpoint.localAddress());
                    BOUND.put(key, port);
                    poller.whenClosed().thenRun(() -> BOUND.remove(key, port));
                    poller.setListener(listener);
                    bound.complete(port);
                },
                bound::completeExceptionally);
        return bound;
    }

    /** The wildcard of IPv4 is bound as that of IPv6, where there is one. */
    private static InetSocketAddress keyOf(InetSocketAddress address) {
        return address.getAddress().isAnyLocalAddress() ? new InetSocketAddress(address.getPort()) : address;
    }

    Endpoint endpoint() {
        return endpoint;
    }

    void drain(String reason, Duration deadline) {
        poller.drain(reason, deadline);
    }

    /** Without any, the endpoint is draining or closing, and the port will be free by itself. */
    private boolean hasUsers() {
        return poller.listener() != null
                || poller.channels().stream()
                        .anyMatch(child -> child.isOpen() && child.connection().isOpen());
    }

    private CompletableFuture<ServerPort> handOver(Endpoint.Builder wanted, Listener listener) {
        if (poller.listener() != null) {
            return CompletableFuture.failedFuture(new BindException("Address already in use"));
        }
        if (wanted != builder) {
            return CompletableFuture.failedFuture(new BindException(
                    "Address already in use by a closed server's children: close them, or use the same builder"));
        }
        poller.setListener(listener);
        endpoint.resumeAccepting();
        return CompletableFuture.completedFuture(this);
    }

    /**
     * Says that a server channel or one of its children has closed. If that was the last to need the port, the result
     * completes when the port is free.
     */
    CompletableFuture<Void> release(Listener server) {
        return ask(
                () -> {
                    if (poller.listener() == server) {
                        poller.setListener(null);
                    }
                    if (!leaving
                            && (poller.listener() != null
                                    || poller.channels().stream().anyMatch(TickwireChannel::isOpen))) {
                        return CompletableFuture.completedFuture(null);
                    }
                    leave();
                    return poller.whenClosed();
                },
                poller::whenClosed);
    }

    private void leave() {
        if (leaving) {
            return;
        }
        leaving = true;
        poller.channels().forEach(child -> child.departure().hurry());
        CompletableFuture.allOf(poller.channels().stream()
                        .map(child -> child.departure().whenDelivered())
                        .toArray(CompletableFuture<?>[]::new))
                .thenRunAsync(
                        () -> poller.submit(open -> poller.abandon(), failure -> {}),
                        CompletableFuture.delayedExecutor(LAST_WORD_MS, MILLISECONDS, Runnable::run));
    }

    /** Puts a question on the poller's thread, unless that has finished. */
    private <T> CompletableFuture<T> ask(
            Supplier<CompletableFuture<T>> question, Supplier<CompletableFuture<T>> ifFinished) {
        CompletableFuture<CompletableFuture<T>> answer = new CompletableFuture<>();
        boolean asked =
                poller.submit(open -> answer.complete(question.get()), failure -> answer.complete(ifFinished.get()));
        return asked ? answer.thenCompose(Function.identity()) : ifFinished.get();
    }
}
