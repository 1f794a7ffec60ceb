package io.tickwire.internal.connection;

import io.tickwire.Limits;
import io.tickwire.internal.support.Settings;

/**
 * How many clients fit into {@link Limits#CONNECTION_HEAP_BYTES}. A quarter is kept for joins, so that a full server
 * can still say that it is full. The costs are measured ones with a margin, and HeapBudgetTest holds them to the truth.
 */
final class HeapBudget {
    /** An encrypted connection with the largest token, apart from the protocol's channels. */
    static final int CONNECTION_BYTES = 10_500;
    /** A channel that has been used in both directions. */
    static final int CHANNEL_BYTES = 800;
    /** A join that is remembered after its answer, with the count for its address. */
    static final int JOIN_BYTES = 600;
    /** What a join with the largest payload holds besides, until its answer. */
    static final int HANDSHAKE_BYTES = 2_600;

    private final long joinsBytes;
    private final long connectionsBytes;

    HeapBudget(Settings settings) {
        long bytes = settings.get(Limits.CONNECTION_HEAP_BYTES);
        joinsBytes = bytes / 4;
        connectionsBytes = bytes - joinsBytes;
    }

    static long connectionBytes(int channels) {
        return CONNECTION_BYTES + (long) channels * CHANNEL_BYTES;
    }

    long maxConnections(int channels) {
        return connectionsBytes / connectionBytes(channels);
    }

    boolean holds(int joins, int handshakes) {
        return (long) joins * JOIN_BYTES + (long) handshakes * HANDSHAKE_BYTES <= joinsBytes;
    }
}
