package io.tickwire.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Ticket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's attempt to connect. Clients with one builder share an endpoint while any of them has a connection. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures go to onFailure.
final class Dial {
    private static final Endpoint.Builder DEFAULT_BUILDER = Endpoint.builder(Streams.DEFAULT_PROTOCOL);
    /** Guarded by its own lock. */
    private static final IdentityHashMap<Endpoint.Builder, EndpointPoller> POLLERS = new IdentityHashMap<>();
    /**
     * Netty's default resolver has just filled the JDK's cache, so a slower answer means that another one is in use.
     */
    private static final int LOOK_UP_MS = 500;

    private final TickwireChannel channel;
    private final byte[] payload;
    private final Consumer<Throwable> onFailure;

    Dial(TickwireChannel channel, byte[] payload, Consumer<Throwable> onFailure) {
        this.channel = channel;
        this.payload = payload;
        this.onFailure = onFailure;
    }

    void start(
            Endpoint.@Nullable Builder builder,
            @Nullable Ticket ticket,
            InetSocketAddress remote,
            ChannelPromise promise) {
        if (builder != null && ticket == null) {
            throw new IllegalStateException("set the option TickwireChannel.TICKET, which says whom to trust");
        }
        Ticket trust = ticket == null ? Ticket.trustingAnyServer(remote) : ticket.withAddress(remote);
        watch(promise, remote);
        Endpoint.Builder chosen = builder == null ? DEFAULT_BUILDER : builder;
        if (ticket == null || !isResolvedFrom(ticket.address(), remote)) {
            connect(chosen, trust);
            return;
        }
        // Bootstrap has picked one address of the ticket's name. Given the name, the engine races them all.
        InetSocketAddress name = InetSocketAddress.createUnresolved(remote.getHostString(), remote.getPort());
        CompletableFuture.supplyAsync(() -> isKnownToTheJdk(remote), Dial::runOnNewThread)
                .completeOnTimeout(false, LOOK_UP_MS, MILLISECONDS)
                .thenAccept(known -> connect(chosen, known ? trust.withAddress(name) : trust));
    }

    private void watch(ChannelPromise promise, InetSocketAddress remote) {
        int timeoutMs = channel.config().getConnectTimeoutMillis();
        Runnable giveUp = () -> onFailure.accept(
                new ConnectTimeoutException("connection timed out after " + timeoutMs + " ms: " + remote));
        if (timeoutMs > 0) {
            Future<?> timer = channel.eventLoop().schedule(giveUp, timeoutMs, MILLISECONDS);
            promise.addListener(done -> timer.cancel(false));
        }
        promise.addListener(done -> {
            if (done.isCancelled()) {
                channel.unsafe().close(channel.unsafe().voidPromise());
            }
        });
    }

    private static boolean isResolvedFrom(InetSocketAddress name, InetSocketAddress remote) {
        return name.isUnresolved()
                && !remote.isUnresolved()
                && name.getHostString().equalsIgnoreCase(remote.getHostString())
                && !name.getHostString().equals(remote.getAddress().getHostAddress());
    }

    /** The engine looks names up with the JDK, which must not overrule a resolver that the application has chosen. */
    private static boolean isKnownToTheJdk(InetSocketAddress remote) {
        try {
            return List.of(InetAddress.getAllByName(remote.getHostString())).contains(remote.getAddress());
        } catch (UnknownHostException unknown) {
            return false;
        }
    }

    private static void runOnNewThread(Runnable lookUp) {
        Thread thread = new Thread(lookUp, "tickwire-netty-lookup");
        thread.setDaemon(true);
        thread.start();
    }

    private void connect(Endpoint.Builder builder, Ticket ticket) {
        synchronized (POLLERS) {
            EndpointPoller running = POLLERS.get(builder);
            if (running == null || !submit(running, ticket)) {
                EndpointPoller fresh = new EndpointPoller(builder, Endpoint.Builder::open);
                POLLERS.put(builder, fresh);
                fresh.whenClosed().thenRun(() -> forget(builder, fresh));
                submit(fresh, ticket);
            }
        }
    }

    private static void forget(Endpoint.Builder builder, EndpointPoller poller) {
        synchronized (POLLERS) {
            POLLERS.remove(builder, poller);
        }
    }

    private boolean submit(EndpointPoller poller, Ticket ticket) {
        return poller.submit(
                endpoint -> {
                    Connection connection = endpoint.connect(ticket, payload);
                    poller.add(connection, channel);
                    channel.onDialled(connection, poller);
                },
                onFailure);
    }
}
