package io.tickwire.connection;

import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.Transfers;
import org.agrona.concurrent.UnsafeBuffer;

/** One transfer from a client to the server of a pair. */
final class Download {
    /** Every transfer goes from and to these bytes: other tests check contents, and these only time. */
    private static final UnsafeBuffer BYTES = new UnsafeBuffer(new byte[66_000_000]);

    private final Transfer transfer;
    private final long startNs;
    private long endNs;

    Download(Pair pair, Side from, int size) {
        UnsafeBuffer payload = payload(size);
        Transfers.of(pair.server.endpoint).receive(0, size, offer -> offer.accept(payload, done -> {}));
        startNs = pair.sim.nowNs();
        transfer = Transfers.of(from.endpoint).send(from.connection, 0, payload, done -> endNs = pair.sim.nowNs());
    }

    static UnsafeBuffer payload(int size) {
        return new UnsafeBuffer(BYTES, 0, size);
    }

    boolean isDone() {
        return endNs != 0;
    }

    long bytes() {
        return transfer.transferredBytes();
    }

    /** Returns the goodput from the call to the sender's completion. */
    double megabitsPerSecond() {
        return transfer.size() * 8e3 / (endNs - startNs);
    }
}
