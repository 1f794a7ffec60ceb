package io.tickwire.internal.socket;

import static io.tickwire.internal.support.Time.SECOND_NS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Sockets;
import io.tickwire.Threading;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.UnsafeBuffer;

/** One end of a game in which players send numbered messages and the server returns them. It makes no garbage. */
final class Echoes implements Handler {
    static final Channel NUMBERS = Channel.reliable("numbers");
    static final Protocol PROTOCOL = Protocol.of("echoes/1", NUMBERS);
    static final InetSocketAddress LOOPBACK = new InetSocketAddress("127.0.0.1", 0);

    final List<Connection> opened = new ArrayList<>();
    final List<CloseReason> closes = new ArrayList<>();
    long sent;
    long received;
    long faults;

    private final boolean server;
    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[64]);

    private Echoes(boolean server) {
        this.server = server;
    }

    static Echoes server() {
        return new Echoes(true);
    }

    static Echoes players() {
        return new Echoes(false);
    }

    static Endpoint.Builder onCaller(Sockets.Path path) {
        return Endpoint.builder(PROTOCOL).set(Sockets.PATH, path).threading(Threading.CALLER);
    }

    /** Repeats a step on real time. The limit only keeps a failure from hanging. */
    static void repeatUntil(BooleanSupplier done, Runnable step) {
        long startNs = System.nanoTime();
        for (int turn = 1; !done.getAsBoolean(); turn++) {
            if (System.nanoTime() - startNs > 60 * SECOND_NS) {
                throw new AssertionError("the condition did not hold within a minute");
            }
            step.run();
            if (turn % 64 == 0) {
                Thread.yield();
            }
        }
    }

    void sendOneEach() {
        for (int i = 0; i < opened.size(); i++) {
            Numbers numbers = (Numbers) opened.get(i).attachment();
            buffer.putLong(0, numbers.sent);
            if (opened.get(i).send(NUMBERS, buffer, 0, buffer.capacity()) == SendResult.QUEUED) {
                numbers.sent++;
                sent++;
            }
        }
    }

    boolean hasAllEchoes() {
        return received == sent;
    }

    void assertUnharmed() {
        assertThat(closes).isEmpty();
        assertThat(faults).as("messages out of order or not echoed").isZero();
        assertThat(received).isPositive();
    }

    @Override
    public void onOpen(Connection connection) {
        connection.attach(new Numbers());
        opened.add(connection);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        received++;
        Numbers numbers = (Numbers) connection.attachment();
        if (message.buffer().getLong(message.offset()) != numbers.received++
                || (server && connection.send(message) == SendResult.BACK_PRESSURED)) {
            faults++;
        }
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        closes.add(reason);
    }

    private static final class Numbers {
        long sent;
        long received;
    }
}
