package io.tickwire.perf.rig;

import io.tickwire.perf.peer.Outlet;
import io.tickwire.perf.peer.Setup;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The server's side of {@link Capacity} and {@link PlayerCost}: each tick, a snapshot for every player whose inputs are
 * coming in.
 */
final class Broadcast {
    static final int TICKS_PER_SECOND = 30;

    /** A player gets snapshots for this long after an input. */
    private static final int LINGER_TICKS = 8;

    private final List<Seat> seats = new ArrayList<>();
    private final UnsafeBuffer snapshot = new UnsafeBuffer(ByteBuffer.allocateDirect(Setup.SNAPSHOT_BYTES));
    private final long startNs = System.nanoTime();
    private long tick;

    /** One player. */
    final class Seat {
        private final Outlet link;
        private final Ledger ledger;
        private long lastTick = -1;

        private Seat(Outlet link, Ledger ledger) {
            this.link = link;
            this.ledger = ledger;
        }

        void onInput() {
            lastTick = tick + LINGER_TICKS;
        }
    }

    Seat seat(Outlet link, Ledger ledger) {
        Seat seat = new Seat(link, ledger);
        seats.add(seat);
        return seat;
    }

    private long dueNs() {
        return startNs + tick * 1_000_000_000 / TICKS_PER_SECOND;
    }

    void sleepUntilDue() {
        for (long leftNs = dueNs() - System.nanoTime(); leftNs > 0; leftNs = dueNs() - System.nanoTime()) {
            LockSupport.parkNanos(leftNs);
        }
    }

    /** Offers a tick's snapshots if it is due. One that is refused is skipped, and its player finds it missing. */
    void offerDue(long nowNs) throws IOException {
        long dueNs = dueNs();
        if (nowNs - dueNs < 0) {
            return;
        }
        for (int i = 0; i < seats.size(); i++) {
            Seat seat = seats.get(i);
            if (tick <= seat.lastTick) {
                seat.ledger.offer(seat.link, snapshot, dueNs);
            }
        }
        tick++;
    }
}
