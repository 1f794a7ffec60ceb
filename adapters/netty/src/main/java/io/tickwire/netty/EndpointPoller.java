package io.tickwire.netty;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.util.concurrent.FastThreadLocalThread;
import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Threading;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The thread that does for an endpoint all that can block: it opens it, waits for its events, and closes it once it has
 * neither a listener nor a connection. No kernel delivers for a process that has gone, so the thread is no daemon, and
 * {@link System#exit} waits for it to deliver.
 */
final class EndpointPoller implements Handler {
    private static final System.Logger LOG = System.getLogger("io.tickwire.netty");
    private static final int POLL_LIMIT = 1024;
    private static final Duration UNTIL_INTERRUPTED = Duration.ofDays(1);
    /** How long a busy event loop may hold the next poll back. */
    private static final int ANSWER_SECONDS = 1;

    /** A server's side of the endpoint. */
    interface Listener {
        void onJoin(JoinRequest request);

        /** Returns the channel for a client that was let in. */
        TickwireChannel onOpen(Connection connection, EndpointPoller poller);

        void onFailure(Throwable cause);
    }

    private record Task(Consumer<Endpoint> action, Consumer<Throwable> onFailure) {}

    private final Thread thread;
    private final Thread exitHook = new Thread(this::deliverBeforeExit, "tickwire-netty-exit");
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private volatile boolean exiting;

    // Guarded by this object's lock.
    private final Queue<Task> tasks = new ArrayDeque<>();
    private boolean started;
    private boolean polling;
    private boolean finished;

    // The thread's own.
    private final Map<Connection, TickwireChannel> channels = new HashMap<>();
    private @Nullable Listener listener;
    private final Set<TickwireChannel> mayAnswer = new HashSet<>();
    private boolean draining;
    private boolean abandoned;

    /** Nothing starts before the first task. */
    EndpointPoller(Endpoint.Builder builder, Function<Endpoint.Builder, Endpoint> open) {
        thread = new FastThreadLocalThread(() -> run(builder, open), "tickwire-netty");
        thread.setDaemon(false);
    }

    /** Runs an action on the thread, or else {@code onFailure}. Returns false, and runs neither, if it has finished. */
    synchronized boolean submit(Consumer<Endpoint> action, Consumer<Throwable> onFailure) {
        if (finished) {
            return false;
        }
        tasks.add(new Task(action, onFailure));
        if (!started) {
            thread.start();
            started = true;
        } else if (polling) {
            thread.interrupt();
        }
        return true;
    }

    /** Returns what completes once the endpoint has closed, and its port is free. */
    CompletableFuture<Void> whenClosed() {
        return closed;
    }

    /** Tells whether the JVM is running its shutdown hooks, and may be gone as soon as the application's returns. */
    boolean isExiting() {
        return exiting;
    }

    /** Drains once the pipelines have answered what they were given before. */
    void drain(String reason, Duration deadline) {
        submit(
                endpoint -> {
                    draining = true;
                    mayAnswer.addAll(channels.values());
                    awaitAnswers();
                    endpoint.drain(reason, deadline);
                },
                failure -> LOG.log(System.Logger.Level.WARNING, "the drain did not start", failure));
    }

    // Only a task may call the next five.

    @Nullable
    Listener listener() {
        return listener;
    }

    void setListener(@Nullable Listener server) {
        listener = server;
    }

    void add(Connection connection, TickwireChannel channel) {
        channels.put(connection, channel);
    }

    /** Returns the channels, open or closed, whose connections have yet to end. */
    Collection<TickwireChannel> channels() {
        return channels.values();
    }

    /** Closes the endpoint without waiting for its connections. */
    void abandon() {
        abandoned = true;
    }

    private void run(Endpoint.Builder builder, Function<Endpoint.Builder, Endpoint> open) {
        changeHooks(() -> Runtime.getRuntime().addShutdownHook(exitHook));
        try (Endpoint endpoint = open(builder, open)) {
            while (runTasks(endpoint)) {
                poll(endpoint);
            }
        } catch (RuntimeException | Error failure) {
            fail(failure);
        }
        channels.values()
                .forEach(channel -> channel.onEnded(channel.closeReason().orElseThrow()));
        changeHooks(() -> Runtime.getRuntime().removeShutdownHook(exitHook));
        closed.complete(null);
    }

    private void changeHooks(Runnable change) {
        try {
            change.run();
        } catch (IllegalStateException alreadyRunning) {
            exiting = true;
        }
    }

    /** It closes no channel, since the application's own hook runs alongside and may still have a goodbye to write. */
    private void deliverBeforeExit() {
        exiting = true;
        CompletableFuture<CompletableFuture<Void>> delivered = new CompletableFuture<>();
        Consumer<Endpoint> collect = endpoint -> delivered.complete(CompletableFuture.allOf(channels.values().stream()
                .map(channel -> channel.departure().whenSafeToExit())
                .toArray(CompletableFuture<?>[]::new)));
        if (submit(collect, failure -> delivered.complete(closed))) {
            delivered.join().join();
        }
    }

    private static Endpoint open(Endpoint.Builder builder, Function<Endpoint.Builder, Endpoint> open) {
        synchronized (builder) { // It is not thread-safe, and a factory's channels share it.
            // With any other threading, an event loop's flush would run the agent or the agent would never sleep.
            return open.apply(builder.threading(Threading.OWN_THREAD));
        }
    }

    /** Tells whether the endpoint is still needed. */
    private boolean runTasks(Endpoint endpoint) {
        while (true) {
            Task task;
            synchronized (this) {
                Thread.interrupted(); // It only meant that there are tasks, and must not disturb one.
                task = tasks.poll();
                finished = task == null && listener == null && (abandoned || endpoint.connectionCount() == 0);
                polling = task == null && !finished;
                if (task == null) {
                    return polling;
                }
            }
            try {
                task.action.accept(endpoint);
            } catch (RuntimeException failure) {
                task.onFailure.accept(failure);
            }
        }
    }

    private void poll(Endpoint endpoint) {
        try {
            endpoint.poll(this, POLL_LIMIT, UNTIL_INTERRUPTED);
        } catch (OutOfMemoryError noBuffer) { // The engine has ended that one connection.
            LOG.log(System.Logger.Level.WARNING, "no memory for a received message", noBuffer);
        }
        awaitAnswers();
    }

    /** A connection that is closing takes answers only until the next poll, and they come from the event loops. */
    private void awaitAnswers() {
        if (!mayAnswer.isEmpty()) {
            CompletableFuture.allOf(
                            mayAnswer.stream().map(TickwireChannel::whenRead).toArray(CompletableFuture<?>[]::new))
                    .completeOnTimeout(null, ANSWER_SECONDS, SECONDS)
                    .join();
            mayAnswer.clear();
        }
    }

    private void fail(Throwable cause) {
        synchronized (this) {
            finished = true;
        }
        tasks.forEach(task -> task.onFailure.accept(cause));
        CloseReason reason = new CloseReason(CloseReason.Cause.INTERNAL_ERROR, cause.toString(), true);
        channels.values().forEach(channel -> channel.onEnded(reason));
        channels.clear();
        if (listener != null) {
            listener.onFailure(cause);
        }
    }

    @Override
    public void onJoin(JoinRequest request) {
        if (listener == null) {
            request.refuse(TickwireServerChannel.CLOSED);
        } else {
            listener.onJoin(request);
        }
    }

    @Override
    public void onOpen(Connection connection) {
        TickwireChannel dialled = channels.get(connection);
        if (dialled != null) {
            dialled.onOpened();
        } else if (listener != null) {
            add(connection, listener.onOpen(connection, this));
        } else {
            connection.close(TickwireServerChannel.CLOSED);
        }
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        TickwireChannel channel = channels.get(connection);
        if (channel != null) {
            channel.onMessage(connection, message);
            if ((draining || !connection.isOpen()) && channel.isOpen()) {
                mayAnswer.add(channel);
            }
        }
    }

    @Override
    public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
        if (tag == Receipts.TAG) {
            requireNonNull(channels.get(connection), "only a channel sends").onReceipt();
        }
    }

    @Override
    public void onWritable(Connection connection, Channel channel) {
        requireNonNull(channels.get(connection), "only a channel sends").onWritable();
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        TickwireChannel channel = channels.remove(connection);
        if (channel != null) {
            channel.onEnded(reason);
        }
    }
}
