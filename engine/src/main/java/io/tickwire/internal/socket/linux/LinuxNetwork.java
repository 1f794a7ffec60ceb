package io.tickwire.internal.socket.linux;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static io.tickwire.internal.support.Time.SECOND_NS;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.host.SocketErrors;
import io.tickwire.internal.socket.PolledNetwork;
import io.tickwire.internal.socket.linux.Libc.Function;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.InetSocketAddress;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Sockets through the C library: batched, stamped by the kernel, and without garbage. It sleeps in {@code ppoll}, which
 * counts in nanoseconds, on an eventfd for wake-ups and on either the lone socket or an epoll set of many.
 */
public final class LinuxNetwork extends PolledNetwork<LinuxSocket> {
    private static final int MAX_EVENTS = 256;
    private static final int EVENT_DATA = Abi.epollDataOffset(System.getProperty("os.arch"));
    private static final int EVENT_BYTES = EVENT_DATA + Long.BYTES;

    // The arguments of ppoll: three pollfd and a timespec.
    private static final int READABLE = 0;
    private static final int WAKEUP = Abi.POLLFD_BYTES;
    private static final int WRITABLE = 2 * Abi.POLLFD_BYTES;
    private static final int TIMEOUT = 3 * Abi.POLLFD_BYTES;

    final Libc libc;
    final UnsafeBuffer scratch = Libc.allocate(64);
    public final KernelFeatures features;
    final ReceiveBatch incoming;
    final SendBatch outgoing;

    private final UnsafeBuffer waits = Libc.allocate(TIMEOUT + Abi.TIMESPEC_BYTES);
    private final UnsafeBuffer events = Libc.allocate(MAX_EVENTS * EVENT_BYTES);
    private final Int2ObjectHashMap<LinuxSocket> byDescriptor = new Int2ObjectHashMap<>();
    private final EventDescriptor wakeup;
    private final NativeSleep sleep;
    private final int epoll;
    private boolean closed;

    public LinuxNetwork(Settings settings, Counters counters, Log log, Libc libc) throws IOException {
        super(settings, counters, log);
        this.libc = libc;
        requireCall(Function.RECVMMSG);
        requireCall(Function.SENDMMSG);
        features = KernelFeatures.tryOut(libc);
        incoming = new ReceiveBatch(this, libc, counters.get(Count.SOCKET_GRO_DATAGRAMS));
        outgoing = new SendBatch(libc, errors, counters, memory);
        wakeup = new EventDescriptor();
        sleep = new NativeSleep(this::callPpoll, wakeup::signal);
        epoll = libc.call(Function.EPOLL_CREATE1, Abi.EPOLL_CLOEXEC, 0, 0);
        if (epoll < 0) {
            wakeup.close();
            throw libc.failure(epoll);
        }
        waits.putShort(READABLE + Abi.POLLFD_EVENTS, (short) Abi.POLLIN);
        waits.putInt(WAKEUP + Abi.POLLFD_FD, wakeup.descriptor);
        waits.putShort(WAKEUP + Abi.POLLFD_EVENTS, (short) Abi.POLLIN);
        waits.putShort(WRITABLE + Abi.POLLFD_EVENTS, (short) Abi.POLLOUT);
    }

    /** A sandbox may forbid a call. One that is allowed answers EBADF when it is tried on no descriptor. */
    private void requireCall(Function function) throws IOException {
        // Given no buffer to fill, an emulator such as qemu answers by itself and does not ask the kernel.
        MessageVector message = new MessageVector(1);
        message.payload(0, scratch.addressOffset(), scratch.capacity());
        int result;
        try {
            result = libc.call(function, -1, message.address(0), 1);
        } finally {
            Reference.reachabilityFence(message);
        }
        if (result != -Abi.EBADF) {
            throw new IOException(
                    function + " is refused: " + libc.failure(result).getMessage());
        }
    }

    @Override
    public Socket bind(InetSocketAddress address, boolean server, Receiver receiver) throws IOException {
        return bind(address, server, false, receiver);
    }

    LinuxSocket bind(InetSocketAddress address, boolean server, boolean sharesPort, Receiver receiver)
            throws IOException {
        SocketErrors.requireResolved(address);
        LinuxSocket socket = null;
        try {
            socket = new LinuxSocket(this, address, server, sharesPort, receiver);
            byDescriptor.put(socket.descriptor, socket);
            add(socket);
            return socket;
        } catch (IOException e) {
            CloseHelper.close(socket);
            throw SocketErrors.cannotBind(address, e);
        }
    }

    @Override
    public void flush() {
        outgoing.flush();
    }

    @Override
    public Sockets.Path path() {
        return Sockets.Path.LINUX;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            closeSources();
            sleep.close();
            wakeup.close();
            libc.close(epoll);
            memory.close();
        }
    }

    void forget(LinuxSocket socket) {
        outgoing.release(socket);
        remove(socket);
        byDescriptor.remove(socket.descriptor);
        // A child process that is starting holds a copy of the descriptor, so closing ours may leave it in the set.
        if (socket.watched) {
            libc.call(Function.EPOLL_CTL, epoll, Abi.EPOLL_CTL_DEL, socket.descriptor, events.addressOffset(), 0);
        }
    }

    @Override
    protected void watch(LinuxSocket socket) throws IOException {
        events.putInt(0, Abi.EPOLLIN);
        events.putLong(EVENT_DATA, socket.descriptor);
        libc.check(
                libc.call(Function.EPOLL_CTL, epoll, Abi.EPOLL_CTL_ADD, socket.descriptor, events.addressOffset(), 0));
    }

    @Override
    protected void poll(long timeoutNs) throws IOException {
        LinuxSocket lone = loneSource();
        if (closed || (timeoutNs > 0 && !sleep(lone == null ? epoll : lone.descriptor, timeoutNs)) || lone != null) {
            return;
        }
        int count = unlessInterrupted(libc.call(Function.EPOLL_WAIT, epoll, events.addressOffset(), MAX_EVENTS));
        for (int i = 0; i < count; i++) {
            LinuxSocket socket = byDescriptor.get((int) events.getLong(i * EVENT_BYTES + EVENT_DATA));
            if (socket != null) {
                markReady(socket);
            }
        }
    }

    /** Returns whether the descriptor has become readable. The kernel ignores a negative one in the list. */
    private boolean sleep(int readable, long timeoutNs) throws IOException {
        waits.putInt(READABLE + Abi.POLLFD_FD, readable);
        waits.putInt(WRITABLE + Abi.POLLFD_FD, outgoing.blockedDescriptor());
        waits.putLong(TIMEOUT + Abi.TIMESPEC_SECONDS, timeoutNs / SECOND_NS);
        waits.putLong(TIMEOUT + Abi.TIMESPEC_NANOS, timeoutNs % SECOND_NS);
        if (unlessInterrupted(sleep.run()) == 0) {
            return false;
        }
        if (waits.getShort(WAKEUP + Abi.POLLFD_RESULT) != 0) {
            wakeup.reset(libc);
        }
        return waits.getShort(READABLE + Abi.POLLFD_RESULT) != 0;
    }

    private int callPpoll() {
        long list = waits.addressOffset();
        return libc.call(Function.PPOLL, list, TIMEOUT / Abi.POLLFD_BYTES, list + TIMEOUT);
    }

    private int unlessInterrupted(int result) throws IOException {
        if (result < 0 && result != -Abi.EINTR) {
            throw libc.failure(result);
        }
        return Math.max(0, result);
    }

    @Override
    protected void interruptPoll() {
        wakeup.signal();
    }

    @Override
    protected long shortestPollNs() {
        return 0;
    }

    /** The kernel stamps each arrival, so only an ACK that was asked for at once is late. */
    @Override
    protected long longestDozeNs() {
        return 2 * MILLISECOND_NS;
    }
}
