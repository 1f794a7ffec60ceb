package io.tickwire.gateway;

import io.tickwire.GatewayAddress;
import io.tickwire.internal.host.Carriage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Arrays;

/** Carries one UDP client's datagrams to a gateway by WebTransport, which only browsers speak otherwise. */
final class WebTransportBridge {
    private WebTransportBridge() {}

    /** Takes a URL and a hash, and runs on a free port until it is killed. */
    public static void main(String[] args) throws Exception {
        try (BareClient gateway = BareClient.open(Carriage.WEBTRANSPORT, GatewayAddress.of(args[0], args[1]));
                DatagramSocket socket = new DatagramSocket(new InetSocketAddress("127.0.0.1", 0))) {
            if (gateway.status() != Sessions.OK) {
                throw new IOException("the gateway answered " + gateway.status());
            }
            System.out.println("listening on 127.0.0.1:" + socket.getLocalPort());
            DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
            while (true) {
                socket.receive(packet);
                SocketAddress client = packet.getSocketAddress();
                gateway.listener = bytes -> {
                    try {
                        socket.send(new DatagramPacket(bytes, bytes.length, client));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                };
                gateway.send(Arrays.copyOf(packet.getData(), packet.getLength()));
            }
        }
    }
}
