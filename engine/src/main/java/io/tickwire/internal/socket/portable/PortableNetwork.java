package io.tickwire.internal.socket.portable;

import static io.tickwire.internal.support.Time.MICROSECOND_NS;
import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static io.tickwire.internal.support.Time.NEVER;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.host.SocketErrors;
import io.tickwire.internal.socket.Interfaces;
import io.tickwire.internal.socket.PolledNetwork;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.thread.Daemons;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Sockets on {@code DatagramChannel}: one system call for each datagram, on every platform. */
public final class PortableNetwork extends PolledNetwork<PortableSocket.Binding> {
    private static final int BUFFER_BYTES = 1 << 16;

    /** A selector counts in milliseconds. Shorter waits park instead, which makes a datagram wait this long at most. */
    private static final long SHORTEST_SELECT_NS = 200 * MICROSECOND_NS;

    final ChannelCalls calls;
    final ByteBuffer incoming = memory.allocate(BUFFER_BYTES);
    final UnsafeBuffer incomingBytes = new UnsafeBuffer(incoming);
    final ByteBuffer outgoing = memory.allocate(BUFFER_BYTES);

    final List<PortBindings> wildcardServers = new ArrayList<>();

    /** Runs the system queries that are too slow for the agent. */
    final ExecutorService systemQueries = Daemons.onDemand("tickwire-survey");

    private final OccasionalJob addressQuery = new OccasionalJob(systemQueries, this::listAddresses);
    private final AtomicReference<@Nullable List<InetAddress>> newAddresses = new AtomicReference<>();
    private final Selector selector = Selector.open();

    @SuppressWarnings("UnnecessaryLambda") // A method reference would be allocated at each use.
    private final Consumer<SelectionKey> onReady = key -> markReady((PortableSocket.Binding) key.attachment());

    /** The addresses for which every server has the channels that it needs. */
    private volatile List<InetAddress> settledAddresses = List.of();

    private boolean hasCancelledKeys;

    public PortableNetwork(Settings settings, Counters counters, Log log, ChannelCalls calls) throws IOException {
        super(settings, counters, log);
        this.calls = calls;
    }

    @Override
    public Socket bind(InetSocketAddress address, boolean server, Receiver receiver) throws IOException {
        SocketErrors.requireResolved(address);
        releaseClosedPorts();
        try {
            return new PortableSocket(this, address, server, receiver);
        } catch (IOException | UnsupportedOperationException | IllegalArgumentException e) {
            throw SocketErrors.cannotBind(address, e);
        }
    }

    /** Nothing is batched here, so this only applies changes of the host's addresses and frees closed ports. */
    @Override
    public void flush() {
        List<InetAddress> addresses = newAddresses.get();
        if (addresses != null && newAddresses.compareAndSet(addresses, null)) {
            boolean complete = true;
            for (PortBindings server : wildcardServers) {
                complete &= server.update(addresses);
            }
            settledAddresses = complete ? addresses : List.of();
        }
        releaseClosedPorts();
    }

    /** Has the host's addresses listed anew, unless that was just done. */
    void checkAddresses(long nowNs) {
        addressQuery.tryStart(nowNs);
    }

    /** Wakes the agent only if the addresses have changed, or if a bind failed and is to be tried again. */
    private void listAddresses() {
        try {
            List<InetAddress> addresses = Interfaces.localAddresses();
            if (!addresses.equals(settledAddresses)) {
                newAddresses.set(addresses);
                wake();
            }
        } catch (SocketException e) {
            log.warn("cannot list the local addresses, so replies may come from the wrong one", e);
        }
    }

    /** A closed channel keeps its port until the selector has run. */
    void releaseClosedPorts() {
        if (hasCancelledKeys && selector.isOpen()) {
            hasCancelledKeys = false;
            try {
                poll(0);
            } catch (IOException e) {
                readFailed(e);
            }
        }
    }

    @Override
    public Sockets.Path path() {
        return Sockets.Path.PORTABLE;
    }

    @Override
    public void close() {
        closeSources();
        systemQueries.shutdown();
        CloseHelper.quietClose(selector);
        memory.close();
    }

    void keyCancelled() {
        hasCancelledKeys = true;
    }

    @Override
    protected void watch(PortableSocket.Binding binding) throws IOException {
        binding.channel.register(selector, SelectionKey.OP_READ, binding);
    }

    @Override
    protected void poll(long timeoutNs) throws IOException {
        if (timeoutNs == 0) {
            selector.selectNow(onReady);
        } else if (selector.isOpen()) {
            PortableSocket.Binding lone = loneSource();
            if (lone != null) {
                ensureWatched(lone); // A selector slows every arrival, so a lone socket joins it only to sleep.
            }
            selector.select(onReady, Math.max(1, (Math.min(timeoutNs, NEVER) + MILLISECOND_NS / 2) / MILLISECOND_NS));
        }
    }

    @Override
    protected void interruptPoll() {
        selector.wakeup();
    }

    @Override
    protected long shortestPollNs() {
        return SHORTEST_SELECT_NS;
    }

    /** A datagram is timed when it is read, so a doze shows as jitter. */
    @Override
    protected long longestDozeNs() {
        return MILLISECOND_NS / 2;
    }
}
