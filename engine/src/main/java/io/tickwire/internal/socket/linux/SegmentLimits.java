package io.tickwire.internal.socket.linux;

import io.tickwire.internal.host.Address;

/**
 * The largest datagram that may join a GSO run, for each host to which the kernel has refused one. A refusal comes from
 * that host's route or device, so it must not slow the others, and it lapses because routes change.
 *
 * <p>The table is indexed by hash. A host that loses its place to another costs one more refused run.
 */
final class SegmentLimits {
    /** A limit lapses once it has kept this many datagrams out of runs. */
    static final int LIFETIME_DATAGRAMS = 4_096;

    private static final int SLOTS = 1 << 8;

    private final int[] hosts = new int[SLOTS];
    private final int[] limitBytes = new int[SLOTS];
    private final int[] datagramsLeft = new int[SLOTS];

    boolean allows(Address remote, int segmentBytes) {
        int host = hash(remote);
        int slot = host & (SLOTS - 1);
        if (datagramsLeft[slot] == 0 || hosts[slot] != host || segmentBytes <= limitBytes[slot]) {
            return true;
        }
        datagramsLeft[slot]--;
        return false;
    }

    void limit(Address remote, int maxSegmentBytes) {
        int host = hash(remote);
        int slot = host & (SLOTS - 1);
        hosts[slot] = host;
        limitBytes[slot] = maxSegmentBytes;
        datagramsLeft[slot] = LIFETIME_DATAGRAMS;
    }

    private static int hash(Address remote) {
        return Long.hashCode(remote.high() * 31 + remote.low());
    }
}
