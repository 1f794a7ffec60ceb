package io.tickwire.internal.socket;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static io.tickwire.internal.support.Time.SECOND_NS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.system.Networks;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** A network that keeps what it receives, counts and logs. */
public final class Rig implements AutoCloseable {
    public record Arrival(byte[] bytes, Route route, long arrivalNs, Datagram.Stamp stamp, boolean afterEmptySocket) {}

    public interface Opener {
        Network open(Counters counters, Log log) throws IOException;
    }

    private static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

    public final List<String> warnings = new ArrayList<>();
    public final Network network;
    private final Counters counters = new Counters();
    private final List<Arrival> arrivals = new ArrayList<>();

    Rig(Sockets.Path path) throws IOException {
        this(Settings.DEFAULTS.with(Sockets.PATH, path));
    }

    Rig(Settings settings) throws IOException {
        this((counters, log) -> Networks.open(settings, counters, log));
    }

    public Rig(Opener opener) throws IOException {
        network = opener.open(counters, (message, cause) -> warnings.add(message));
    }

    static long allocatedBytes() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }

    public static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    public static boolean send(Route route, byte[] bytes) {
        return route.send(new UnsafeBuffer(bytes), 0, bytes.length);
    }

    public static Route route(Socket from, Socket to) {
        return Route.to(to.localAddress(), from);
    }

    public Socket bind() throws IOException {
        return bind("127.0.0.1", false);
    }

    public Socket bind(String ip, boolean server) throws IOException {
        return network.bind(new InetSocketAddress(ip, 0), server, this::keep);
    }

    void keep(Datagram datagram) {
        byte[] bytes = new byte[datagram.length()];
        datagram.buffer.getBytes(0, bytes);
        arrivals.add(new Arrival(
                bytes, datagram.route.copy(), datagram.arrivalNs, datagram.stamp, datagram.afterEmptySocket));
    }

    /** Flushes, and returns exactly so many arrivals. */
    public List<Arrival> take(int count) {
        long startNs = System.nanoTime();
        network.flush();
        while (arrivals.size() < count && System.nanoTime() - startNs < 10 * SECOND_NS) {
            if (network.receive(64) == 0) {
                network.await(10 * MILLISECOND_NS, 0);
            }
        }
        network.receive(64);
        assertThat(arrivals).hasSize(count);
        List<Arrival> taken = List.copyOf(arrivals);
        arrivals.clear();
        return taken;
    }

    public long counter(String name) {
        return counters.snapshot(Count::isOnEndpoints).get(name);
    }

    @Override
    public void close() {
        network.close();
    }
}
