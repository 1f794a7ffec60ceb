package io.tickwire.internal.transfer.common;

import io.tickwire.internal.service.Callback;
import org.agrona.DirectBuffer;

/** The way to one peer, as the protocol sees it. */
public interface TransferLink {
    /** How a packet should travel, where the carrier can tell the difference. */
    enum TrafficClass {
        /** After everything else. */
        BULK,
        /** Before everything else. */
        URGENT,
        /** Even if the sender closes right after. */
        RELIABLE
    }

    /** Sends the first {@code length} bytes, and tells whether there was room. */
    boolean send(TrafficClass trafficClass, DirectBuffer packet, int length);

    /** Returns the size of the largest packet, once the link is open. */
    int maxPacketBytes();

    /** Returns the size that fits one datagram at the moment, which is less after the path has narrowed. */
    default int bestPacketBytes() {
        return maxPacketBytes();
    }

    /** Returns the bulk bytes that were taken but have not left. */
    long queuedBytes();

    /** Queues a callback about this peer, in order with its others. */
    void post(Callback callback);

    /** Returns the round trip, or 0 if the link does not measure it. */
    default long rttNs() {
        return 0;
    }

    default boolean isOpen() {
        return true;
    }

    /** Tells whether the link has carried no packet. The endpoint reports the close only of those that have. */
    default boolean isUnused() {
        return false;
    }

    /** Tells whether the link is closing and will never carry a packet again. */
    default boolean isShut() {
        return false;
    }

    /** Says that no transfer is in progress in either direction. */
    default void onIdle() {}

    /** Returns how many bulk bytes are worth queueing now. */
    default long roomBytes() {
        return Long.MAX_VALUE;
    }

    /** Returns how many packets from the peer can wait to be read. */
    default int windowPackets() {
        return Integer.MAX_VALUE;
    }

    /** Tells whether {@link TrafficClass#RELIABLE} packets always arrive. */
    default boolean isReliable() {
        return false;
    }
}
