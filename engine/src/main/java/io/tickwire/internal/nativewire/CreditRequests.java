package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.CreditRequestFrame;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.support.Time;

/** Asks the peer for credit when more is queued than may be sent, and gives back what an idle channel does not use. */
final class CreditRequests implements FrameSource {
    private final SendChannels outgoing;
    private final boolean negotiated;
    /** A bit for each channel to write about. */
    private long dueChannels;

    CreditRequests(SendChannels outgoing, boolean negotiated) {
        this.outgoing = outgoing;
        this.negotiated = negotiated;
    }

    void review(long nowNs) {
        if (negotiated) {
            outgoing.reviewCredit(nowNs);
        }
    }

    @Override
    public long dueNs(long nowNs) {
        dueChannels |= negotiated ? outgoing.takeCreditNews() : 0;
        return dueChannels == 0 ? Time.NEVER : nowNs;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        for (; dueNs(nowNs) <= nowNs && out.hasRoom(CreditRequestFrame.BYTES); dueChannels &= dueChannels - 1) {
            int index = Long.numberOfTrailingZeros(dueChannels);
            out.addEliciting(CreditRequestFrame.write(
                    out.buffer, out.position, index, outgoing.neededLimit(index), outgoing.unsentBlocks(index)));
            out.track(index);
        }
    }

    @Override
    public void onLost(long index, long counter) {
        dueChannels |= 1L << index;
    }
}
