package io.tickwire.udt;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.SendResult;
import io.tickwire.Threading;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;

class UdtAllocationTest implements Handler {
    private final byte[] bytes = new byte[3000];
    private final Handler echo = Connection::send;
    private int echoes;

    @Test
    void shouldAllocateNothingInTheSteadyState() {
        Endpoint.Builder builder = Endpoint.builder(Peer.NATIVE).plaintext().threading(Threading.CALLER);
        try (Endpoint server = builder.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                Endpoint client = builder.open()) {
            Udt.listen(server);
            Connection connection = Udt.connect(client, server.localAddress(), Udt.Mode.MESSAGE);
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long allocatedBytes = Long.MAX_VALUE;
            for (int round = 1; round <= 30 && allocatedBytes > 0; round++) { // Pools grow until they fit the load.
                long before = threads.getCurrentThreadAllocatedBytes();
                while (echoes < round * 2000 && client.connectionCount() > 0) {
                    int expected = echoes + (connection.send(Udt.ORDERED, bytes) == SendResult.QUEUED ? 1 : 0);
                    do {
                        client.poll(this, 100);
                        server.poll(echo, 100);
                    } while (echoes < expected && connection.isOpen());
                }
                allocatedBytes = threads.getCurrentThreadAllocatedBytes() - before;
            }
            assertThat(connection.isOpen()).isTrue();
            assertThat(allocatedBytes).isZero();
        }
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        echoes++;
    }
}
