package io.tickwire.internal.capture;

import io.tickwire.Capture;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The way from one connection into one capture file. Only the agent calls it. */
public final class Tap {
    /** What holds a connection's tap. */
    public interface Holder {
        void setTap(@Nullable Tap tap);

        @Nullable
        Tap tap();
    }

    /** What the taps of one endpoint share, so that their times are in order and their memory is small. */
    static final class Shared {
        private final EngineClock clock;
        private final AtomicLong dropped;
        private final long epochAheadNs;
        private final UnsafeBuffer copy = new UnsafeBuffer(new byte[Ciphers.MAX_DATAGRAM_BYTES]);

        Shared(ServiceContext endpoint) {
            Host host = endpoint.host();
            clock = new EngineClock(host::nanoTime);
            dropped = endpoint.counters().get(Count.CAPTURE_DROPPED);
            epochAheadNs = host.epochMillis() * Time.MILLISECOND_NS - clock.nowNs();
        }
    }

    private final CaptureWriter writer;
    private final Capture.View view;
    private final Shared shared;
    private final long connectionId;
    private final Address bound = new Address();
    private final Address zero = new Address();
    private @Nullable Socket socket;

    Tap(CaptureWriter writer, Capture.View view, Shared shared, long connectionId) {
        this.writer = writer;
        this.view = view;
        this.shared = shared;
        this.connectionId = connectionId;
    }

    /** Records a datagram of a wire without encryption as it arrived. */
    public void onReceived(Datagram datagram) {
        record(datagram.route, false, datagram.buffer, datagram.length());
    }

    /** Records a native datagram before it is opened. One that is not authentic is recorded as it arrived. */
    public void onReceived(Datagram datagram, Protection protection, long counter) {
        int length = datagram.length();
        UnsafeBuffer copy = shared.copy;
        if (revealsInside(protection) && length <= copy.capacity()) {
            copy.putBytes(0, datagram.buffer, 0, length);
            if (protection.open(copy, SessionHeader.BYTES, length, counter)) {
                recordInside(datagram.route, false, copy, length - protection.tagBytes());
                return;
            }
        }
        onReceived(datagram);
    }

    /** Records a datagram of a wire without encryption as it will leave. */
    public void onSending(Route route, DirectBuffer datagram, int length) {
        record(route, true, datagram, length);
    }

    /** Seals a native datagram as {@link Protection#seal} does, and records it before or after. */
    public void seal(Route route, UnsafeBuffer datagram, int length, Protection protection, long counter) {
        boolean inside = revealsInside(protection);
        if (inside) {
            recordInside(route, true, datagram, length);
        }
        protection.seal(datagram, SessionHeader.BYTES, length, counter);
        if (!inside) {
            onSending(route, datagram, length + protection.tagBytes());
        }
    }

    private boolean revealsInside(Protection protection) {
        return view == Capture.View.DECRYPTED && protection.isEncrypted();
    }

    private void recordInside(Route route, boolean outgoing, UnsafeBuffer datagram, int tagOffset) {
        datagram.setMemory(tagOffset, Protection.MAX_TAG_BYTES, (byte) 0);
        record(route, outgoing, datagram, tagOffset + Protection.MAX_TAG_BYTES);
    }

    private void record(Route route, boolean outgoing, DirectBuffer datagram, int length) {
        Address local = localAddress(route);
        Address from = outgoing ? local : route.remote;
        Address to = outgoing ? route.remote : local;
        if (!writer.offer(connectionId, shared.epochAheadNs + shared.clock.nowNs(), from, to, datagram, length)) {
            shared.dropped.incrementAndGet();
        }
    }

    /** A wildcard socket may not know its own address, and is then given the zero address of the peer's family. */
    private Address localAddress(Route route) {
        if (route.socket() != socket) {
            socket = route.socket();
            bound.set(socket.localAddress());
        }
        Address known = route.local.port() != 0 ? route.local : bound;
        if (known.isIpv4() == route.remote.isIpv4()) {
            return known;
        }
        if (route.remote.isIpv4()) {
            zero.setIpv4(0, known.port());
        } else {
            zero.set(0, 0, known.port(), 0);
        }
        return zero;
    }
}
