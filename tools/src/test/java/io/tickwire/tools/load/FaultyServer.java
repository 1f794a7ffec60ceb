package io.tickwire.tools.load;

import static java.time.Duration.ofMillis;

import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.tools.cli.Addresses;
import io.tickwire.tools.serve.Echo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** An echo server on loopback that lets a test decide what each message is answered with. */
final class FaultyServer implements AutoCloseable {
    private final Endpoint endpoint = Endpoint.builder(Echo.PROTOCOL)
            .plaintext()
            .listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    private final Thread thread;
    private volatile boolean running = true;

    /** {@code answers} is given every message so far, and returns what to send now. */
    FaultyServer(Function<List<byte[]>, List<byte[]>> answers) {
        List<byte[]> messages = new ArrayList<>();
        Handler handler = (connection, message) -> {
            messages.add(message.toBytes());
            answers.apply(messages).forEach(answer -> connection.send(message.channel(), answer));
        };
        thread = new Thread(() -> {
            while (running) {
                endpoint.poll(handler, 64, ofMillis(10));
            }
        });
        thread.start();
    }

    String address() {
        return Addresses.format(endpoint.localAddress());
    }

    @Override
    public void close() {
        running = false;
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        endpoint.close();
    }
}
