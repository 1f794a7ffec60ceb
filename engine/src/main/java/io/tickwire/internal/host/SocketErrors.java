package io.tickwire.internal.host;

import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** Counts and logs socket errors, in the same way for every kind of network. */
public final class SocketErrors {
    private final Log log;
    private final Counters counters;

    public SocketErrors(Counters counters, Log log) {
        this.log = log;
        this.counters = counters;
    }

    public static void requireResolved(InetSocketAddress address) throws IOException {
        if (address.isUnresolved()) {
            throw cannotBind(address, new UnknownHostException("unknown host"));
        }
    }

    public static IOException cannotBind(InetSocketAddress address, Exception cause) {
        String host = address.getHostString();
        String reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        IOException failure = new BindException("cannot bind " + (host.contains(":") ? "[" + host + "]" : host) + ":"
                + address.getPort() + ": " + reason);
        failure.initCause(cause);
        return failure;
    }

    public void sendFailed(@Nullable Throwable cause) {
        if (isWorthLogging(counters.increment(Count.SOCKET_SEND_ERRORS))) {
            log.warn("a datagram could not be sent (see the counter socket_send_errors)", cause);
        }
    }

    public void sendBufferFull() {
        counters.increment(Count.SOCKET_SEND_BUFFER_FULL);
    }

    /** Is not logged, since every failed MTU probe ends this way. */
    public void sendTooLarge() {
        counters.increment(Count.SOCKET_SEND_TOO_LARGE);
    }

    public void portUnreachable() {
        counters.increment(Count.SOCKET_PORT_UNREACHABLE);
    }

    /** Counts datagrams that the system dropped at a full receive buffer. Any thread may call. */
    public void overflowed(long datagrams) {
        counters.get(Count.SOCKET_OVERFLOWS).addAndGet(datagrams);
    }

    public void receiveFailed(Throwable cause) {
        if (isWorthLogging(counters.increment(Count.SOCKET_RECEIVE_ERRORS))) {
            log.warn("a socket could not be read (see the counter socket_receive_errors)", cause);
        }
    }

    /** A lasting fault is reported ever more rarely. */
    private static boolean isWorthLogging(long count) {
        return Long.bitCount(count) == 1;
    }
}
