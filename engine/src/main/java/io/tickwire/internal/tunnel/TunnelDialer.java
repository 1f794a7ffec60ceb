package io.tickwire.internal.tunnel;

import io.tickwire.Tunnel;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A server's end of a tunnel. It pings, which also keeps its NAT open. When the gateway falls silent it dials again
 * from a new port, at the name's next address. Players' routes outlast that, so a gateway's restart is only an outage.
 */
public final class TunnelDialer implements Service {
    private static final long PING_NS = 500 * Time.MILLISECOND_NS;
    private static final long HELLO_NS = 200 * Time.MILLISECOND_NS;

    private final ServiceContext endpoint;
    private final InetSocketAddress relay;
    private final TunnelHandshake handshake;
    private final Players players;
    private final UnsafeBuffer frame = new UnsafeBuffer(ByteBuffer.allocateDirect(TunnelSeal.MAX_FRAME_BYTES));
    private final long run;

    private @Nullable Route gateway;

    /** The keys in use, and those that the gateway has yet to confirm. */
    private @Nullable TunnelSeal seal;

    private @Nullable TunnelSeal offered;
    private boolean dialing;
    private boolean lookingUp;
    private long attempt;
    private int dials;
    private long dialDueNs;
    private long sendDueNs = Time.NEVER;

    /** Passes players' datagrams to {@code receiver}, as if they had come to the port {@code listening}. */
    public TunnelDialer(ServiceContext endpoint, Tunnel tunnel, InetSocketAddress listening, Receiver receiver) {
        this.endpoint = endpoint;
        relay = tunnel.relay();
        handshake = new TunnelHandshake(tunnel.key());
        players = new Players(listening, receiver);
        run = endpoint.host().random().nextLong();
    }

    @Override
    public int doWork(long nowNs) {
        if (nowNs >= dialDueNs) {
            dialDueNs = nowNs + TunnelAcceptor.SILENCE_NS;
            if (dials > 0) {
                endpoint.counters().increment(Count.TUNNEL_TIMEOUTS);
                String warning = "no tunnel to the gateway at " + relay.getHostString() + " port " + relay.getPort()
                        + ": it is not there, has another tunnel key, or has another server on that port";
                endpoint.host().log().warn(warning, null);
            }
            lookUp();
        }
        if (nowNs < sendDueNs) {
            return 0;
        }
        sendDueNs = nowNs + (dialing ? HELLO_NS : PING_NS);
        if (dialing) {
            handshake.begin(run, attempt);
            sendHandshake(TunnelHandshake.HELLO);
        } else {
            signal(TunnelFrame.PING);
        }
        return 1;
    }

    @Override
    public long nextWorkNs() {
        return Math.min(dialDueNs, sendDueNs);
    }

    private void lookUp() {
        if (!relay.isUnresolved()) {
            dial(List.of(relay.getAddress()));
        } else if (!lookingUp) {
            lookingUp = true;
            endpoint.host().lookUps().execute(() -> {
                List<InetAddress> found = resolve();
                endpoint.onAgent(() -> dial(found));
            });
        }
    }

    private List<InetAddress> resolve() {
        try {
            return endpoint.host().resolve(relay.getHostString());
        } catch (UnknownHostException unknown) {
            return List.of();
        }
    }

    private void dial(List<InetAddress> addresses) {
        lookingUp = false;
        int first = dials++;
        for (int i = 0; i < addresses.size(); i++) {
            InetSocketAddress address =
                    new InetSocketAddress(addresses.get((first + i) % addresses.size()), relay.getPort());
            Socket socket;
            try {
                socket = endpoint.bind(new InetSocketAddress(0), this::receive);
            } catch (IOException failure) {
                endpoint.host().log().warn("cannot bind a socket for the tunnel", failure);
                return;
            }
            if (socket.connect(address).isEmpty()) {
                closeSocket();
                gateway = Route.to(address, socket);
                dialing = true;
                offered = null;
                attempt = endpoint.host().random().nextLong();
                sendDueNs = 0;
                return;
            }
            socket.close();
        }
    }

    private void receive(Datagram datagram) {
        UnsafeBuffer bytes = datagram.buffer;
        int type = TunnelHandshake.typeOf(bytes);
        if (type == TunnelFrame.TYPE) {
            onFrame(datagram);
        } else if (type != TunnelHandshake.CHALLENGE || !handshake.read(bytes)) {
            endpoint.counters().increment(Count.TUNNEL_FORGED);
        } else if (dialing && handshake.run() == run && handshake.attempt() == attempt) {
            offered = handshake.seal(true); // Nothing is sealed with it until the dialing is over.
            sendHandshake(TunnelHandshake.OPEN);
        } else {
            endpoint.counters().increment(Count.TUNNEL_REPLAYED);
        }
    }

    private void onFrame(Datagram datagram) {
        UnsafeBuffer bytes = datagram.buffer;
        TunnelSeal.Verdict verdict = seal == null ? TunnelSeal.Verdict.FORGED : seal.open(bytes);
        if (verdict == TunnelSeal.Verdict.FORGED
                && offered != null
                && offered.open(bytes) == TunnelSeal.Verdict.AUTHENTIC) {
            verdict = TunnelSeal.Verdict.AUTHENTIC;
            seal = offered;
            offered = null;
            dialing = false;
            endpoint.counters().increment(Count.TUNNELS_OPENED);
        }
        if (verdict != TunnelSeal.Verdict.AUTHENTIC) {
            endpoint.counters()
                    .increment(verdict == TunnelSeal.Verdict.FORGED ? Count.TUNNEL_FORGED : Count.TUNNEL_REPLAYED);
            return;
        }
        dialDueNs = datagram.arrivalNs + TunnelAcceptor.SILENCE_NS;
        if (TunnelFrame.hasPlayer(bytes) && datagram.length() > TunnelFrame.OVERHEAD_BYTES) {
            Route route = players.inner.route;
            route.carriage = TunnelFrame.readPlayer(bytes, route.remote);
            players.deliver(datagram, TunnelFrame.HEADER_BYTES, datagram.length() - TunnelFrame.OVERHEAD_BYTES);
        }
    }

    private void sendHandshake(int type) {
        handshake.finish(type);
        send(handshake.packet, TunnelHandshake.BYTES, false);
    }

    private void signal(int kind) {
        if (seal != null) {
            TunnelFrame.writeSignal(frame, kind);
            send(frame, seal.seal(frame, 0), false);
        }
    }

    private boolean send(UnsafeBuffer datagram, int length, boolean dontFragment) {
        if (gateway == null) {
            return false;
        }
        gateway.dontFragment = dontFragment;
        return gateway.send(datagram, 0, length);
    }

    /** Frees the relay's port at once for the server's next run. */
    @Override
    public void close() {
        signal(TunnelFrame.GOODBYE);
        closeSocket();
    }

    private void closeSocket() {
        if (gateway != null) {
            gateway.socket().close();
            gateway = null;
        }
    }

    private final class Players extends RelayedSocket {
        private final InetSocketAddress listening;

        Players(InetSocketAddress listening, Receiver receiver) {
            super(receiver);
            this.listening = listening;
        }

        @Override
        public InetSocketAddress localAddress() {
            return listening;
        }

        @Override
        public boolean send(Route route, UnsafeBuffer buffer, int offset, int length) {
            if (length > TunnelFrame.MAX_PAYLOAD_BYTES) {
                endpoint.counters().increment(Count.SOCKET_SEND_TOO_LARGE);
                return true;
            }
            if (seal == null) {
                return false;
            }
            TunnelFrame.writePlayer(frame, route.carriage, route.remote);
            frame.putBytes(TunnelFrame.HEADER_BYTES, buffer, offset, length);
            return TunnelDialer.this.send(frame, seal.seal(frame, length), route.dontFragment);
        }

        @Override
        public boolean canForbidFragments(Address peer) {
            return gateway != null && gateway.socket().canForbidFragments(gateway.remote);
        }
    }
}
