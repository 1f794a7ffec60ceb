package io.tickwire.perf.peer;

import static java.time.Duration.ofMillis;
import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Tickwire through its public API, on one reliable ordered channel. A game loop's snapshots have a latest one. */
final class TickwireNode implements Node, Handler {
    private static final Channel DATA = Channel.reliable("data");
    private static final Protocol BENCH = Protocol.of("bench/1", DATA);
    private static final Channel STATE = Channel.latest("state").withPriority(6);
    private static final Protocol GAME = Protocol.of("bench-game/1", DATA, STATE);
    /** Well below what the send queue holds, so that every echo of one poll finds room. */
    private static final int POLL_LIMIT = 2048;

    private final Setup setup;
    private final TickwireOptions options;
    private final Duration wait;
    private final List<Connection> connections = new ArrayList<>();
    private @Nullable Endpoint endpoint;
    private @Nullable Function<Outlet, Inbox> acceptor;
    private @Nullable CloseReason failure;
    private Channel outbound = DATA;
    private boolean waits;
    private boolean offered;

    TickwireNode(Setup setup, TickwireOptions options) {
        this.setup = setup;
        this.options = options;
        this.wait = ofMillis(setup.waitForThreadMs());
    }

    private boolean isGame() {
        return setup.exchange() == Setup.Exchange.GAME_LOOP;
    }

    private Endpoint.Builder builder(boolean sends) {
        boolean thread = sends && options.hasThread();
        // Spinning beside the agent's thread would take its core.
        waits = thread || setup.waitMs() > 0;
        Endpoint.Builder builder =
                Endpoint.builder(isGame() ? GAME : BENCH).threading(thread ? Threading.OWN_THREAD : Threading.CALLER);
        if (setup.ticks()) {
            builder.manualFlush();
        }
        if (setup.streams()) {
            builder.set(Limits.DATAGRAM_BYTES, Setup.DATAGRAM_BYTES);
        }
        return options.configure(builder);
    }

    @Override
    public List<Integer> listen(Function<Outlet, Inbox> acceptor) {
        this.acceptor = acceptor;
        outbound = isGame() ? STATE : DATA;
        endpoint = options.secureServer(builder(!setup.streams())).listen(Setup.anyLoopbackPort());
        return List.of(endpoint.localAddress().getPort());
    }

    @Override
    public Outlet connect(List<InetSocketAddress> server, Inbox inbox) {
        Connection connection = endpoint().connect(options.ticket(server.get(0)));
        connection.attach(inbox);
        return new TickwireLink(connection);
    }

    @Override
    public void onOpen(Connection connection) {
        connections.add(connection);
        if (acceptor != null) {
            connection.attach(acceptor.apply(new TickwireLink(connection)));
        }
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        ((Inbox) requireNonNull(connection.attachment()))
                .onMessage(message.buffer(), message.offset(), message.length());
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        if (acceptor == null) {
            failure = reason;
        }
    }

    @Override
    public void poll(boolean idle) throws IOException {
        if (idle && waits) {
            endpoint().poll(this, POLL_LIMIT, wait);
        } else {
            endpoint().poll(this, POLL_LIMIT);
        }
        if (failure != null) {
            throw new IOException("a connection ended: " + failure);
        }
    }

    @Override
    public void flush() {
        if (offered) {
            offered = false;
            endpoint().flush();
        }
    }

    @Override
    public long datagramsReceived() {
        long count = 0;
        for (Connection connection : connections) {
            count += connection.stats().datagramsReceived();
        }
        return count;
    }

    /** Returns the endpoint, which is a client's unless {@link #listen} came first. */
    Endpoint endpoint() {
        if (endpoint == null) {
            endpoint = builder(true).open();
        }
        return endpoint;
    }

    /** Leaves the counters in the trial's log, where they explain a slow run. */
    @Override
    public void close() {
        if (endpoint != null) {
            Map<String, Long> counters = new TreeMap<>(endpoint.counters());
            counters.values().removeIf(count -> count == 0);
            System.err.println((acceptor == null ? "client " : "server ") + counters);
            endpoint.close();
        }
    }

    final class TickwireLink implements Outlet {
        final Connection connection;

        TickwireLink(Connection connection) {
            this.connection = connection;
        }

        @Override
        public boolean offer(DirectBuffer buffer, int offset, int length) {
            offered = true;
            SendResult result = connection.send(outbound, buffer, offset, length);
            while (result == SendResult.BACK_PRESSURED && acceptor != null && options.hasThread()) {
                // An echo cannot be offered again later, and the agent's thread needs a core to make room.
                LockSupport.parkNanos(1);
                result = connection.send(outbound, buffer, offset, length);
            }
            return result == SendResult.QUEUED;
        }

        @Override
        public boolean isOpen() {
            return connection.isOpen();
        }

        @Override
        public int fullMessageBytes() {
            return connection.maxUnfragmentedBytes();
        }
    }
}
