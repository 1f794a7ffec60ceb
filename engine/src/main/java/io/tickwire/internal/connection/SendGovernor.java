package io.tickwire.internal.connection;

import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.congestion.LowDelayControl;
import io.tickwire.internal.congestion.Pacer;
import io.tickwire.internal.support.Time;

/** Applies congestion control to native datagrams: the window, the pace, probe pairs, and when to ask for an ACK. */
final class SendGovernor {
    /** Game messages may go this far past the window, so that they never wait for the ACKs of bulk data. */
    private static final int URGENT_DATAGRAMS = 4;

    private static final int PAIR_INTERVAL = 16;

    /** In the first flight every other datagram ends a pair, so that its ACK brings an estimate. */
    private static final int FIRST_FLIGHT_PAIRS = 8;

    /** On a slow link every 16th datagram would be too seldom to follow a change. */
    private static final long MAX_PAIR_PERIOD_NS = 60 * Time.MILLISECOND_NS;

    private final NativeSession session;
    private final Pacer pacer;
    private final int datagramBytes;
    private boolean backlog;
    private long bytesSinceAckRequest;

    /** Whether the last datagram was a large one in this same burst, and starts a pair. */
    private boolean pairOpen;

    private long pairCount;
    private long pairSentNs;

    SendGovernor(NativeSession session, int datagramBytes) {
        this.session = session;
        this.datagramBytes = datagramBytes;
        this.pacer = new Pacer(datagramBytes);
    }

    void beginBurst(long nowNs) {
        pacer.refill(nowNs, session.congestion.paceBytesPerSecond(), backlog);
    }

    boolean allows(boolean urgent) {
        return pairOpen || (hasWindow(urgent) && pacer.allows(urgent));
    }

    /** Returns when {@link #allows} turns true by itself. If the window is full, it takes an ACK. */
    long allowsAtNs(boolean urgent) {
        return hasWindow(urgent) ? pacer.wakeAtNs(urgent) : Time.NEVER;
    }

    private boolean hasWindow(boolean urgent) {
        long extraBytes = urgent ? (long) URGENT_DATAGRAMS * datagramBytes : 0;
        return session.recovery.bytesInFlight() < session.congestion.windowBytes() + extraBytes;
    }

    void endBurst() {
        pairOpen = false;
    }

    /** Notes whether data is left after a burst, and whether that is for want of window or pace. */
    void onLeftover(boolean dataLeft, boolean heldBack) {
        backlog = dataLeft;
        if (heldBack) {
            session.congestion.onLimited();
        }
    }

    /** Charges a datagram of data, and returns its header flags. */
    int onData(long counter, int bytes, long nowNs) {
        pacer.onSent(bytes);
        int flags = 0;
        boolean large = 2 * bytes > datagramBytes;
        if (pairOpen && large) {
            flags |= SessionHeader.PAIR_SECOND;
            pairCount++;
            pairSentNs = nowNs;
        }
        boolean pairDue = counter % PAIR_INTERVAL == 0
                || pairCount < FIRST_FLIGHT_PAIRS
                || nowNs - pairSentNs >= MAX_PAIR_PERIOD_NS;
        pairOpen = large && pairDue && !pairOpen;

        long windowBytes = session.congestion.windowBytes();
        bytesSinceAckRequest += bytes;
        boolean windowInUse = 2 * (session.recovery.bytesInFlight() + bytes) >= windowBytes;
        if (windowInUse
                && bytesSinceAckRequest > Math.max(datagramBytes, windowBytes / LowDelayControl.ACKS_PER_WINDOW)) {
            bytesSinceAckRequest = 0;
            flags |= SessionHeader.ACK_NOW;
        }
        return flags;
    }
}
