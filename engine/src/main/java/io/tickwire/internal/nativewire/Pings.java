package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.support.Time;

/** Draws an ACK from the peer: to keep a quiet connection alive, and to find out what became of the last datagrams. */
final class Pings implements FrameSource {
    private final long keepAliveNs;
    private long keepAliveDueNs;
    /** The first ping brings the RTT and the clock offset. */
    private boolean pingDue = true;

    private boolean probeDue;
    private boolean probeHasData;

    Pings(long keepAliveNs, long nowNs) {
        this.keepAliveNs = keepAliveNs;
        keepAliveDueNs = nowNs + keepAliveNs;
    }

    /** Puts the keep-alive off. */
    void onHeard(long nowNs) {
        keepAliveDueNs = nowNs + keepAliveNs;
    }

    void checkKeepAlive(long nowNs) {
        if (nowNs >= keepAliveDueNs) {
            keepAliveDueNs = nowNs + keepAliveNs;
            pingDue = true;
        }
    }

    long keepAliveDueNs() {
        return keepAliveDueNs;
    }

    /** Lets one datagram past congestion control, with data or as a bare ping, and asks for its ACK at once. */
    void probe(boolean withData) {
        probeDue = true;
        probeHasData = withData;
    }

    boolean isProbeDue() {
        return probeDue;
    }

    boolean probeHasData() {
        return probeHasData;
    }

    @Override
    public long dueNs(long nowNs) {
        return pingDue || probeDue ? nowNs : Time.NEVER;
    }

    static void writeOne(DatagramBuilder out) {
        out.addEliciting(Frames.writePing(out.buffer, out.position));
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        if ((pingDue || probeDue) && !out.hasData()) {
            writeOne(out);
        }
        out.headerFlags |= probeDue ? SessionHeader.ACK_NOW : 0;
        pingDue = false;
        probeDue = false;
    }
}
