package io.tickwire.internal.socket;

import static io.tickwire.internal.support.Time.MICROSECOND_NS;
import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static io.tickwire.internal.support.Time.NEVER;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.host.SocketTrouble;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.agrona.concurrent.UnsafeBuffer;

/** Sockets on {@code DatagramChannel}: one system call for each datagram, on every platform. */
final class PortableNetwork extends PolledNetwork<PortableSocket.Binding> {
    private static final int BUFFER_BYTES = 1 << 16;

    /** A selector counts in milliseconds. Shorter waits park instead, which makes a datagram wait this long at most. */
    private static final long SHORTEST_SELECT_NS = 200 * MICROSECOND_NS;

    final ChannelCalls calls;
    final ByteBuffer incoming = ByteBuffer.allocateDirect(BUFFER_BYTES);
    final UnsafeBuffer incomingBytes = new UnsafeBuffer(incoming);
    final ByteBuffer outgoing = ByteBuffer.allocateDirect(BUFFER_BYTES);

    private final Selector selector = Selector.open();

    @SuppressWarnings("UnnecessaryLambda") // A method reference would be allocated at each use.
    private final Consumer<SelectionKey> onReady = key -> markReady((PortableSocket.Binding) key.attachment());

    private boolean hasCancelledKeys;

    PortableNetwork(Settings settings, Counters counters, Log log, ChannelCalls calls) throws IOException {
        super(settings, counters, log);
        this.calls = calls;
    }

    @Override
    public Socket bind(InetSocketAddress address, boolean server, Receiver receiver) throws IOException {
        SocketTrouble.requireResolved(address);
        flush();
        try {
            return new PortableSocket(this, address, server, receiver);
        } catch (IOException | UnsupportedOperationException | IllegalArgumentException e) {
            throw SocketTrouble.cannotBind(address, e);
        }
    }

    /** Nothing is batched, but a closed channel keeps its port until the selector has run. */
    @Override
    public void flush() {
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
        CloseHelper.quietClose(selector);
    }

    void keyCancelled() {
        hasCancelledKeys = true;
    }

    @Override
    void watch(PortableSocket.Binding binding) throws IOException {
        binding.channel.register(selector, SelectionKey.OP_READ, binding);
    }

    @Override
    void poll(long timeoutNs) throws IOException {
        if (timeoutNs == 0) {
            selector.selectNow(onReady);
        } else if (selector.isOpen()) {
            PortableSocket.Binding lone = loneSource();
            if (lone != null) {
                ensureWatched(lone); // Not sooner: being watched slows every arrival a little.
            }
            selector.select(onReady, Math.max(1, (Math.min(timeoutNs, NEVER) + MILLISECOND_NS / 2) / MILLISECOND_NS));
        }
    }

    @Override
    void interruptPoll() {
        selector.wakeup();
    }

    @Override
    long shortestPollNs() {
        return SHORTEST_SELECT_NS;
    }
}
