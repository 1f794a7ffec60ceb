package io.tickwire.perf.micro;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.Ticket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** A server and one client in plaintext, both run by the benchmark's thread. */
final class Ends implements Handler, AutoCloseable {
    private static final Channel DATA = Channel.reliable("data");
    static final Protocol PROTOCOL = Protocol.of("micro/1", DATA);

    private final Endpoint server;
    private final Endpoint client;
    private final Connection connection;
    private final UnsafeBuffer message = new UnsafeBuffer(ByteBuffer.allocateDirect(1200));
    private long inFlight;

    Ends(Endpoint.Builder serverBuilder, Endpoint.Builder clientBuilder, InetSocketAddress address) {
        server = serverBuilder.threading(Threading.CALLER).plaintext().listen(address);
        client = clientBuilder.threading(Threading.CALLER).open();
        connection = client.connect(Ticket.plaintext(server.localAddress()));
    }

    /** Sends messages, and runs {@code whileRefused} whenever the connection has no room. */
    void send(int count, int bytes, Runnable whileRefused) {
        for (int i = 0; i < count; i++) {
            while (connection.send(DATA, message, 0, bytes) != SendResult.QUEUED) {
                whileRefused.run();
            }
        }
        inFlight += count;
    }

    void poll() {
        client.poll(this, Integer.MAX_VALUE);
        server.poll(this, Integer.MAX_VALUE);
    }

    /** Returns the number of messages sent and not yet delivered. */
    long inFlight() {
        return inFlight;
    }

    @Override
    public void onMessage(Connection from, Message received) {
        inFlight--;
    }

    @Override
    public void onClose(Connection closed, CloseReason reason) {
        throw new AssertionError("the connection ended: " + reason);
    }

    @Override
    public void close() {
        client.close();
        server.close();
    }
}
