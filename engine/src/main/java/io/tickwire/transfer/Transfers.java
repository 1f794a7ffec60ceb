package io.tickwire.transfer;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.internal.transfer.CarrierTransfers;
import io.tickwire.internal.transfer.EndpointTransfers;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Sends and receives payloads and files. Any thread may call any method, and none blocks. Receivers and listeners run
 * inside the {@code poll} of their connection's {@link io.tickwire.Room}, which is the endpoint until the connection is
 * moved, or inside the calls that drive a {@link Carrier}. An offer comes after its connection's {@code onOpen}, but in
 * no order with its messages.
 *
 * @param <P> what stands for a peer: a {@link Connection}, or a carrier's {@link PacketSender}
 */
public interface Transfers<P> {
    /** The highest type of payload. The lowest is 0. */
    int MAX_TYPE = 239;

    /**
     * Returns an endpoint's transfers, starting them on the first call. They end with the endpoint. Register receivers
     * before connecting, or straight after listening: an offer that finds none is aborted at once.
     */
    static Transfers<Connection> of(Endpoint endpoint) {
        return EndpointTransfers.of(endpoint);
    }

    /** Starts describing transfers over something other than a Tickwire connection. */
    static Carrier.Builder overCarrier() {
        return new CarrierTransfers.CarrierBuilder();
    }

    /**
     * Sends a whole buffer, which must not change until the transfer has ended; any number of transfers may share it.
     * An unfinished transfer of this type to this peer is aborted. A payload takes at most 65,535 segments, which is 75
     * MB on a connection with the default datagram size.
     */
    Transfer send(P peer, int type, DirectBuffer payload, TransferListener listener);

    /** Sends a buffer's remaining bytes in the same way, leaving its position as it is. */
    default Transfer send(P peer, int type, ByteBuffer payload, TransferListener listener) {
        return send(peer, type, new UnsafeBuffer(payload, payload.position(), payload.remaining()), listener);
    }

    /** Sends a file's bytes in the same way, without its name or hash. */
    Transfer send(P peer, int type, SharedFile payload, TransferListener listener);

    /**
     * Sends a file of any size, from where an earlier attempt stopped. Files to one peer are offered and complete in
     * the order of these calls, and overlap on the way. The transfer completes once the file is checked and on the
     * peer's disk, or the peer has it already.
     */
    Transfer sendFile(P peer, SharedFile file, TransferListener listener);

    /**
     * Sets who decides on payloads of a type, in place of any earlier receiver. An offer that it leaves unanswered is
     * refused, one on which it throws is aborted, and one above {@code maxBytes} is aborted without asking.
     */
    void receive(int type, int maxBytes, Consumer<PayloadOffer<P>> receiver);

    /** Sets who decides on files, with the rules of {@link #receive}. */
    void receiveFiles(long maxBytes, Consumer<FileOffer<P>> receiver);
}
