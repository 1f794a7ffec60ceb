package io.tickwire.internal.connection;

import io.tickwire.Security;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.support.Settings;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts what proven addresses hold, each and in total. An address is an IPv4 address or an IPv6 /64. */
public final class AddressQuotas {
    /**
     * Finished joins are remembered for a while. At most this many are kept for each handshake allowed, which also
     * bounds the rate of joins.
     */
    private static final int REMEMBERED_PER_HANDSHAKE = 16;

    private final Map<Address, Share> shares = new HashMap<>();
    private final Address probe = new Address();
    private final HeapBudget heap;
    private final int maxHandshakes;
    private final int maxHandshakesPerAddress;
    private final int maxConnectionsPerAddress;
    private int allHandshakes;
    private int allJoins;

    AddressQuotas(Settings settings, HeapBudget heap) {
        this.heap = heap;
        maxHandshakes = settings.get(Security.MAX_HANDSHAKES);
        maxHandshakesPerAddress = settings.get(Security.MAX_HANDSHAKES_PER_ADDRESS);
        maxConnectionsPerAddress = settings.get(Security.MAX_CONNECTIONS_PER_ADDRESS);
    }

    /** Counts a new join and its handshake, or returns null if there is no room for them now. */
    public @Nullable Share startJoin(Address remote) {
        if (!hasRoom(allHandshakes, allJoins, maxHandshakes) || !heap.holds(allJoins + 1, allHandshakes + 1)) {
            return null;
        }
        probe.set(remote.high(), remote.isIpv4() ? remote.low() : 0, 0, 0);
        Share share = shares.get(probe);
        if (share == null) {
            share = new Share(isLoopback(remote));
            share.key.set(probe);
            shares.put(share.key, share);
        }
        if (!share.unlimited && !hasRoom(share.handshakes, share.joins, maxHandshakesPerAddress)) {
            return null;
        }
        share.handshakes++;
        share.joins++;
        allHandshakes++;
        allJoins++;
        return share;
    }

    /** Tells whether remembered joins have taken half of the heap that is kept for joins. */
    public boolean isHeapShort() {
        return !heap.holds(2 * allJoins, 0);
    }

    private static boolean hasRoom(int handshakes, int joins, int limit) {
        return handshakes < limit && joins < limit * REMEMBERED_PER_HANDSHAKE;
    }

    private static boolean isLoopback(Address address) {
        return address.isIpv4() ? (int) address.low() >>> 24 == 127 : address.high() == 0 && address.low() == 1;
    }

    /** What one address holds. It leaves the table with its last join or seat. */
    public final class Share {
        private final Address key = new Address();
        private final boolean unlimited;
        private int handshakes;
        private int joins;
        private int seats;

        private Share(boolean unlimited) {
            this.unlimited = unlimited;
        }

        public void endHandshake() {
            handshakes--;
            allHandshakes--;
        }

        public void forgetJoin() {
            joins--;
            allJoins--;
            removeIfUnused();
        }

        /** A seat is a connection, or a promise of one while the application decides. */
        boolean hasFreeSeat() {
            return unlimited || seats < maxConnectionsPerAddress;
        }

        void takeSeat() {
            seats++;
        }

        void leaveSeat() {
            seats--;

            removeIfUnused();
        }

        private void removeIfUnused() {
            if (joins == 0 && seats == 0) {
                shares.remove(key);
            }
        }
    }
}
