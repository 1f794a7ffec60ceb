package io.tickwire.perf.peer;

import org.agrona.DirectBuffer;

/** The receiving side of one connection. */
@FunctionalInterface
public interface Inbox {
    /** Takes a message, which is valid until this method returns. */
    void onMessage(DirectBuffer buffer, int offset, int length);
}
