package io.tickwire.perf.peer;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Function;

/** One end of a transport: a server, or any number of clients. One thread makes every call. */
public interface Node extends AutoCloseable {
    /** Serves on the loopback address, and returns the ports that clients need. */
    List<Integer> listen(Function<Outlet, Inbox> acceptor) throws IOException;

    /** Starts a connection to the addresses that stand for a server's ports. */
    Outlet connect(List<InetSocketAddress> server, Inbox inbox) throws IOException;

    /**
     * Delivers what has arrived.
     *
     * @param idle whether the caller has nothing else to do, so that the node may wait for {@link Setup#waitMs()}
     */
    void poll(boolean idle) throws IOException;

    /** Sends what was offered since the last call. Timers run here or in {@link #poll}, so a loop calls both. */
    void flush() throws IOException;

    /** Returns the number of datagrams received so far, or 0 if the transport does not count them. */
    default long datagramsReceived() {
        return 0;
    }

    @Override
    void close() throws IOException;
}
