package io.tickwire.gateway;

import io.tickwire.Endpoint;
import io.tickwire.Protocol;
import io.tickwire.Sockets;
import io.tickwire.Tunnel;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Time;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** A real endpoint, with its tunnel, that answers bare datagrams with as many bytes as they ask for. */
final class BareServer implements AutoCloseable {
    static final int NUMBER_OFFSET = 8;

    private static final byte REQUEST = 0x55;

    /** An answer looks like a connection's datagram, as a relay needs. */
    private static final byte ANSWER = (byte) 0xC0;

    final Endpoint endpoint;
    private final UnsafeBuffer answer = new UnsafeBuffer(ByteBuffer.allocateDirect(2000));
    volatile Route lastRoute;

    BareServer(Tunnel... tunnels) {
        endpoint = Endpoint.builder(Protocol.of("bare/1"))
                .plaintext()
                .set(Sockets.TUNNELS, List.of(tunnels))
                .listen(new InetSocketAddress("127.0.0.1", 0));
        ServiceContext.of(endpoint).add(new Service() {
            @Override
            public boolean onDatagram(Datagram datagram, long nowNs) {
                return answer(datagram);
            }

            @Override
            public int doWork(long nowNs) {
                return 0;
            }

            @Override
            public long nextWorkNs() {
                return Time.NEVER;
            }
        });
    }

    static byte[] request(int bytes, int answerBytes, long number) {
        return ByteBuffer.allocate(bytes)
                .put(REQUEST)
                .putInt(answerBytes)
                .putLong(NUMBER_OFFSET, number)
                .array();
    }

    static long numberOf(byte[] answer) {
        return ByteBuffer.wrap(answer).getLong(NUMBER_OFFSET);
    }

    private boolean answer(Datagram datagram) {
        if (datagram.buffer.getByte(0) != REQUEST) {
            return false;
        }
        lastRoute = datagram.route.copy();
        answer.putBytes(0, datagram.buffer, 0, datagram.length());
        answer.putByte(0, ANSWER);
        datagram.route.send(answer, 0, answer.getInt(1, ByteOrder.BIG_ENDIAN));
        return true;
    }

    /** Sends unasked. */
    void send(Route route, int bytes) {
        ServiceContext.of(endpoint).onAgent(() -> route.send(answer, 0, bytes));
    }

    @Override
    public void close() {
        endpoint.close();
    }
}
