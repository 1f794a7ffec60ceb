package io.tickwire.internal.transfer;

import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.common.TransferLink;
import io.tickwire.internal.transfer.receive.OfferReceivers;
import io.tickwire.internal.transfer.receive.PeerReceiver;
import io.tickwire.internal.transfer.send.PeerSender;
import io.tickwire.transfer.AbortReason;

/** The transfers in both directions with one peer. */
final class TransferPeer<P> {
    final P key;
    final TransferLink link;
    final PeerSender sender;
    final PeerReceiver<P> receiver;

    /** Whether it is in the engine's list of peers to tick. */
    boolean listed;

    /** Whether a packet has come from it. */
    boolean heard;

    TransferPeer(TransferContext context, P key, TransferLink link, OfferReceivers<P> receivers, int firstId) {
        this.key = key;
        this.link = link;
        sender = new PeerSender(context, link, firstId);
        receiver = new PeerReceiver<>(context, link, key, receivers);
    }

    boolean isIdle() {
        return sender.isIdle() && receiver.count() == 0;
    }

    void end(AbortReason reason) {
        sender.abandonAll(reason);
        receiver.endAll(reason);
    }
}
