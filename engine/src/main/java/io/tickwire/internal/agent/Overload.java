package io.tickwire.internal.agent;

import io.tickwire.internal.support.Time;

/**
 * Tells when the agent runs flat out and still cannot empty its sockets. It should then read more than it sends: a send
 * costs several reads, and the longer a connection waits for its turn, the more one datagram answers.
 */
final class Overload {
    private static final long ONSET_NS = 5 * Time.MILLISECOND_NS;

    /** A game loop that stays away this long has time to spare, and what is held back would wait for a frame. */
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

    /** Lifts it until the next read. */
    void waive() {
        on = false;
    }

    boolean isOn() {
        return on;
    }
}
