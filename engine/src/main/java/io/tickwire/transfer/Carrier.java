package io.tickwire.transfer;

import io.tickwire.Setting;
import java.util.Map;
import java.util.concurrent.Executor;
import org.agrona.DirectBuffer;

/**
 * Transfers over any means of sending packets. One thread at a time drives it with the methods declared here, and
 * callbacks run inside them; a callback may use the methods of {@link Transfers}, but not these. There is no congestion
 * control, so on a network that has none of its own set {@link TransferSettings#PEER_BYTES_PER_SECOND}.
 *
 * @param <P> the way to a peer
 */
public interface Carrier<P extends PacketSender> extends Transfers<P>, AutoCloseable {
    /** Takes a packet that came from a peer. {@code nowNs} is from a monotonic clock such as System.nanoTime(). */
    void onPacket(P peer, DirectBuffer packet, int offset, int length, long nowNs);

    /** Sends segments and acknowledgements, and checks timeouts. Call it at least 20 times a second. */
    void tick(long nowNs);

    /** Aborts a peer's transfers and forgets it. Call this when its session ends. */
    void disconnect(P peer);

    /** Returns a snapshot of every counter, sorted by name. Any thread may call. */
    Map<String, Long> counters();

    /**
     * Aborts every transfer and runs the last callbacks. A transfer started later is aborted on its caller's thread.
     */
    @Override
    void close();

    /** Describes a carrier. Not thread-safe. */
    interface Builder {
        /** Changes one of the {@link TransferSettings}. */
        <T> Builder set(Setting<T> setting, T value);

        /** Chooses where files are read, written and hashed. The default is a thread that lives while there is work. */
        Builder fileExecutor(Executor executor);

        /** Returns a new carrier. */
        <P extends PacketSender> Carrier<P> build();
    }
}
