package io.tickwire.netty;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Relays one client's datagrams on loopback. */
final class Relay implements AutoCloseable {
    private final DatagramSocket socket = new DatagramSocket(Rig.ANY_PORT);
    private final AtomicLong dropped = new AtomicLong();
    private final boolean lossy;
    private final long nsPerByte;
    private volatile boolean cut;

    /**
     * @param lossy whether to lose a tenth each way, and double some
     * @param bytesPerSecond the link's rate, or 0 for no limit
     */
    Relay(InetSocketAddress server, boolean lossy, int bytesPerSecond) throws IOException {
        this.lossy = lossy;
        nsPerByte = bytesPerSecond == 0 ? 0 : 1_000_000_000 / bytesPerSecond;
        socket.setReceiveBufferSize(1 << 20);
        new Thread(() -> relay(server), "relay").start();
    }

    InetSocketAddress address() {
        return (InetSocketAddress) socket.getLocalSocketAddress();
    }

    long dropped() {
        return dropped.get();
    }

    /** Loses everything from now on. */
    void cut() {
        cut = true;
    }

    private void relay(SocketAddress server) {
        Random random = new Random(1);
        SocketAddress client = null;
        byte[] bytes = new byte[2048];
        try {
            while (true) {
                DatagramPacket packet = new DatagramPacket(bytes, bytes.length);
                socket.receive(packet);
                boolean down = packet.getSocketAddress().equals(server);
                client = down ? client : packet.getSocketAddress();
                packet.setSocketAddress(down ? client : server);
                double luck = random.nextDouble();
                LockSupport.parkNanos(nsPerByte * packet.getLength());
                int copies = cut ? 0 : !lossy ? 1 : luck < 0.1 ? 0 : luck < 0.15 ? 2 : 1;
                dropped.addAndGet(copies == 0 ? 1 : 0);
                for (int i = 0; i < copies; i++) {
                    socket.send(packet);
                }
            }
        } catch (IOException closed) {
            socket.close();
        }
    }

    @Override
    public void close() {
        socket.close();
    }
}
