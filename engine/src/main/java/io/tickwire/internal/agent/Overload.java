package io.tickwire.internal.agent;

import io.tickwire.internal.support.Time;

/**
 * Detects that the agent is busy all the time and still cannot empty its sockets. It should then read more than it
 * sends: a send costs as much as several reads, and a later datagram acknowledges more at once.
 */
final class Overload {
    private static final long ONSET_NS = 5 * Time.MILLISECOND_NS;

    /**
     * A pause this long between cycles means that a game loop runs the agent and has time to spare. Holding sends back
     * would then delay them by a whole frame.
     */
    private static final long REST_NS = 2 * Time.MILLISECOND_NS;

    private long sinceNs = Time.NEVER;
    private long cycleEndNs;
    private boolean on;

    void onRead(long startNs, boolean leftUnread) {
        if (!leftUnread) {
            sinceNs = Time.NEVER;
        } else if (sinceNs == Time.NEVER || startNs - cycleEndNs >= REST_NS) {
            sinceNs = startNs;
        }
        on = startNs - sinceNs >= ONSET_NS;
    }

    /** Is needed only after a read that left datagrams unread. */
    void onCycleEnd(long nowNs) {
        cycleEndNs = nowNs;
    }

    /** Turns the overload off until the next read. */
    void waive() {
        on = false;
    }

    boolean isOn() {
        return on;
    }
}
