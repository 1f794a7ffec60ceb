package io.tickwire.perf.peer;

import java.io.IOException;
import java.util.ArrayDeque;

/** The links that have something to send, so that a flush costs nothing for the others. */
final class Unflushed {
    /** A link that holds messages back. */
    interface Holder {
        /** Sends what it can, and tells whether that was all. */
        boolean release() throws IOException;
    }

    private final ArrayDeque<Holder> holders = new ArrayDeque<>();

    /** Adds a link that is not here yet. */
    void add(Holder holder) {
        holders.add(holder);
    }

    void flush() throws IOException {
        for (int count = holders.size(); count > 0; count--) {
            Holder holder = holders.remove();
            if (!holder.release()) {
                holders.add(holder);
            }
        }
    }
}
