package io.tickwire.sim;

import java.net.InetSocketAddress;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;

/**
 * A {@link Link} on the caller's clock, such as {@link System#nanoTime()}, for impairing traffic between real sockets.
 * It holds at most 65,536 datagrams and 64 MiB, and drops what is beyond. One thread may use it.
 */
public final class LiveLink {
    private static final int MAX_DATAGRAMS = 1 << 16;
    private static final int MAX_BYTES = 1 << 26;

    private final Timeline timeline = new Timeline();
    private final PooledDatagram.Pool pool = new PooledDatagram.Pool();
    private final Link link;
    private final long originNs;

    /**
     * Makes a perfect link.
     *
     * @param nowNs the caller's clock, from which {@link SimDatagram#timeNs()} counts
     * @param farEnd takes each datagram as it comes due, inside {@link #poll}
     */
    public LiveLink(long seed, long nowNs, Consumer<SimDatagram> farEnd) {
        originNs = nowNs;
        link = new Link(timeline, new SplittableRandom(seed), packet -> {
            farEnd.accept(packet);
            packet.release();
        });
    }

    /** Returns the link's faults and counts. */
    public Link link() {
        return link;
    }

    /** Copies a datagram into the link. The addresses are carried along for the far end. */
    public void offer(
            long nowNs, InetSocketAddress from, InetSocketAddress to, DirectBuffer buffer, int offset, int length) {
        timeline.advanceTo(nowNs - originNs);
        PooledDatagram packet = pool.take().fill(buffer, offset, length);
        packet.source.set(from);
        packet.destination.set(to);
        if (link.inFlight() < MAX_DATAGRAMS && link.inFlightBytes() + length <= MAX_BYTES) {
            link.offer(packet);
        } else {
            link.refuse(packet);
        }
    }

    /** Passes every datagram that is due to the far end, and returns their number. */
    public int poll(long nowNs) {
        int count = 0;
        while (timeline.step(nowNs - originNs)) {
            count++;
        }
        return count;
    }

    /** Returns the time until a datagram is due: 0 if one is, and {@link Long#MAX_VALUE} if the link is empty. */
    public long nextDueInNs(long nowNs) {
        return link.inFlight() == 0 ? Long.MAX_VALUE : Math.max(0, timeline.nextDueNs() - (nowNs - originNs));
    }
}
