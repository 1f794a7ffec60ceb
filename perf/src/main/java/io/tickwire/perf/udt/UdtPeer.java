package io.tickwire.perf.udt;

import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import io.tickwire.udt.Udt;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;

/**
 * The benchmark roles of udt-peer.cpp on Tickwire, with the same arguments and output after a first one that names the
 * {@link Threading}. Like libudt's, its threads sleep when idle.
 */
public final class UdtPeer implements Handler {
    private static final int BLAST_BYTES = 64 * 1024;
    private static final int PING_BYTES = 64;
    private static final long LIFE_NS = SECONDS.toNanos(120);
    private static final Duration WAIT = ofMillis(100);

    private final long startNs = System.nanoTime();
    private final byte[] bytes = new byte[BLAST_BYTES];
    private final Endpoint endpoint;
    private final Channel channel;
    private Handler reader = (connection, message) -> {};
    private long receivedBytes;
    private boolean closed;

    private UdtPeer(Endpoint endpoint, Udt.Mode mode) {
        this.endpoint = endpoint;
        this.channel = mode.protocol().channels().get(0);
    }

    /** Plays one role. */
    public static void main(String[] args) {
        Udt.Mode mode = Udt.Mode.valueOf(args[1].toUpperCase(Locale.ROOT));
        try (Endpoint endpoint = Endpoint.builder(Protocol.of("udt-bench/1"))
                .threading(Threading.valueOf(args[0]))
                .plaintext()
                .listen(loopback("0"))) {
            UdtPeer peer = new UdtPeer(endpoint, mode);
            switch (args[2]) {
                case "echo" -> peer.serve(Connection::send);
                case "sink" -> peer.sink(Long.parseLong(args[3]));
                case "blast" ->
                    peer.blast(peer.connect(args[3], mode), Long.parseLong(args[4]), Integer.parseInt(args[5]));
                case "ping" -> peer.ping(peer.connect(args[3], mode), Integer.parseInt(args[4]));
                default -> throw new IllegalArgumentException("unknown role " + args[2]);
            }
        }
    }

    private static InetSocketAddress loopback(String port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port));
    }

    private Connection connect(String port, Udt.Mode mode) {
        Connection connection = Udt.connect(endpoint, loopback(port), mode);
        while (!connection.isOpen()) {
            poll();
        }
        return connection;
    }

    private void serve(Handler handler) {
        reader = handler;
        Udt.listen(endpoint);
        System.out.println("listening on " + endpoint.localAddress().getPort());
        while (!closed) {
            poll();
        }
    }

    private void sink(long roundBytes) {
        serve((connection, message) -> {
            if (receivedBytes % roundBytes == 0) {
                connection.send(channel, bytes, 0, 1);
            }
        });
    }

    private void blast(Connection connection, long roundBytes, int rounds) {
        for (int round = 1; round <= rounds; round++) {
            long beginNs = System.nanoTime();
            for (long sent = 0; sent < roundBytes; sent += BLAST_BYTES) {
                while (connection.send(channel, bytes) != SendResult.QUEUED) {
                    poll();
                }
            }
            awaitBytes(round);
            System.out.println(roundBytes * 1e3 / (System.nanoTime() - beginNs));
        }
    }

    private void ping(Connection connection, int count) {
        long[] timesNs = new long[count];
        for (int i = 0; i < count; i++) {
            long beginNs = System.nanoTime();
            connection.send(channel, bytes, 0, PING_BYTES);
            endpoint.flush();
            awaitBytes((i + 1L) * PING_BYTES);
            timesNs[i] = System.nanoTime() - beginNs;
        }
        Arrays.sort(timesNs, count / 2, count); // The first half is warm-up.
        System.out.println(timesNs[count * 3 / 4] / 1e3);
    }

    private void awaitBytes(long total) {
        while (receivedBytes < total) {
            poll();
        }
    }

    private void poll() {
        if (closed || System.nanoTime() - startNs > LIFE_NS) {
            throw new IllegalStateException("the run did not finish: " + endpoint.counters());
        }
        endpoint.poll(this, Integer.MAX_VALUE, WAIT);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        receivedBytes += message.length();
        reader.onMessage(connection, message);
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        closed = true;
    }
}
