package io.tickwire.internal.socket.websocket;

import io.tickwire.GatewayAddress;
import io.tickwire.Sockets;
import io.tickwire.internal.host.GatewaySocket;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Adds WebSockets to a real network. Their datagrams come on the JDK's threads, and wait here for the agent. */
public final class WebSocketNetwork implements Network {
    private final Network udp;
    private final Set<WebSocketLink> open = ConcurrentHashMap.newKeySet();
    private final Queue<WebSocketLink> ready = new ConcurrentLinkedQueue<>();
    private @Nullable WebSocketClients clients;

    public WebSocketNetwork(Network udp) {
        this.udp = udp;
    }

    @Override
    public GatewaySocket openWebSocket(GatewayAddress gateway, Receiver receiver, Runnable onChange)
            throws IOException {
        if (ModuleLayer.boot().findModule("java.net.http").isEmpty()) {
            throw new IOException("WebSocket needs the module java.net.http");
        }
        if (clients == null) {
            clients = new WebSocketClients();
        }
        WebSocketLink link = new WebSocketLink(this, receiver, onChange);
        open.add(link);
        clients.connect(gateway, link);
        return link;
    }

    /** Has the agent call {@link WebSocketLink#receive}. Any thread may call. */
    void onReady(WebSocketLink link) {
        ready.add(link);
        udp.wake();
    }

    void onClosed(WebSocketLink link) {
        open.remove(link);
    }

    @Override
    public int receive(int budget) {
        int count = udp.receive(budget);
        for (int left = budget; left > 0 && !ready.isEmpty(); ) {
            int received = ready.remove().receive(left);
            count += received;
            left -= Math.max(1, received);
        }
        return count;
    }

    @Override
    public void await(long timeoutNs, long dozeNs) {
        if (ready.isEmpty()) {
            udp.await(timeoutNs, dozeNs);
        }
    }

    @Override
    public void close() {
        List.copyOf(open).forEach(WebSocketLink::close);
        if (clients != null) {
            clients.close();
        }
        udp.close();
    }

    @Override
    public Socket bind(InetSocketAddress address, boolean server, Receiver receiver) throws IOException {
        return udp.bind(address, server, receiver);
    }

    @Override
    public List<InetAddress> sourcesFor(InetAddress target) throws IOException {
        return udp.sourcesFor(target);
    }

    @Override
    public void flush() {
        udp.flush();
    }

    @Override
    public void wake() {
        udp.wake();
    }

    @Override
    public Sockets.Path path() {
        return udp.path();
    }
}
