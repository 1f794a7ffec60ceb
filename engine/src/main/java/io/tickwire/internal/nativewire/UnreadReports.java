package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.UnreadFrame;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;

/**
 * Tells the peer when the application has stopped reading, and keeps what the peer says of its own. The agent goes on
 * acknowledging for a game that hangs, so a peer would otherwise notice only once a whole window is full.
 */
final class UnreadReports implements FrameSource {
    private final boolean negotiated;
    private long dueUnreadNs;
    private long peerUnreadNs;

    UnreadReports(boolean negotiated) {
        this.negotiated = negotiated;
    }

    /** Has a time above 0 reported once, in the next datagram that leaves. */
    void report(long unreadNs) {
        dueUnreadNs = negotiated ? unreadNs : 0;
    }

    void onPeerReport(long unreadNs) {
        peerUnreadNs = unreadNs;
    }

    /** Returns the longest wait that the peer's last report named. */
    long peerUnreadNs() {
        return peerUnreadNs;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {}

    @Override
    public void fill(DatagramBuilder out, long nowNs) {
        if (dueUnreadNs > 0 && out.hasRoom(UnreadFrame.BYTES)) {
            out.add(UnreadFrame.write(out.buffer, out.position, dueUnreadNs));
            dueUnreadNs = 0;
        }
    }
}
