package io.tickwire.tools.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class ProxyTest {
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    @Test
    void shouldRelayEachClientFromItsOwnPortAndNoSoonerThanTheDelay() throws IOException {
        try (DatagramSocket server = socket();
                DatagramSocket ann = socket();
                DatagramSocket bob = socket();
                Proxy proxy = new Proxy(ANY_PORT, (InetSocketAddress) server.getLocalSocketAddress(), 1).start()) {
            proxy.withLinks((up, down) -> up.delay(ofMillis(30)).dropNext(1));
            long startNs = System.nanoTime();
            ann.send(new DatagramPacket("lost".getBytes(UTF_8), 4, proxy.address()));
            ann.send(new DatagramPacket("ann".getBytes(UTF_8), 3, proxy.address()));
            bob.send(new DatagramPacket(new byte[9000], 9000, proxy.address()));

            server.send(receive(server));
            assertThat(System.nanoTime() - startNs).isGreaterThanOrEqualTo(MILLISECONDS.toNanos(30));
            server.send(receive(server));

            assertThat(new String(receive(ann).getData(), UTF_8).trim()).isEqualTo("ann");
            assertThat(receive(bob).getLength()).isEqualTo(9000);
        }
    }

    private static DatagramSocket socket() throws IOException {
        DatagramSocket socket = new DatagramSocket(ANY_PORT);
        socket.setSoTimeout(30_000);
        return socket;
    }

    private static DatagramPacket receive(DatagramSocket socket) throws IOException {
        DatagramPacket packet = new DatagramPacket(new byte[10_000], 10_000);
        socket.receive(packet);
        return packet;
    }
}
