package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.CreditFrame;
import io.tickwire.codec.session.CreditRequestFrame;
import io.tickwire.internal.channel.ReceiveChannel;
import io.tickwire.internal.channel.ReceiveChannels;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;

/** Tells the peer how far it may send on each reliable channel, and tells it again if that datagram is lost. */
final class CreditWriter implements FrameSource {
    /** Memory is freed by other connections, and no event tells of it. */
    private static final long MEMORY_RETRY_NS = 20 * Time.MILLISECOND_NS;

    private final ReceiveChannels channels;
    /** A bit for each channel whose credit is to be sent. */
    private long dueChannels;

    /** Whether a sender is running out, so that its credit cannot wait for a datagram to ride in. */
    private boolean urgent;

    private long retryNs = Time.NEVER;

    CreditWriter(ReceiveChannels channels) {
        this.channels = channels;
    }

    /** Raises a channel's credit, if enough has been read. */
    void renew(int index, long nowNs) {
        ReceiveChannel channel = channels.get(index);
        boolean low = channel.isCreditLow();
        if (channel.isReliable() && channel.renewCredit(nowNs)) {
            urgent |= low || (dueChannels >>> index & 1) != 0;
            dueChannels |= 1L << index;
        } else if (channel.awaitsMemory()) {
            retryNs = Math.min(retryNs, nowNs + MEMORY_RETRY_NS);
        }
    }

    void renewAll(long nowNs) {
        retryNs = Time.NEVER;
        for (long rest = channels.used(); rest != 0; rest &= rest - 1) {
            renew(Long.numberOfTrailingZeros(rest), nowNs);
        }
    }

    /** Takes a credit request, and tells whether it made sense. */
    boolean onRequest(DirectBuffer buffer, int offset, long nowNs) {
        int index = CreditFrame.channel(buffer, offset);
        if (index >= channels.size() || !channels.get(index).isReliable()) {
            return false;
        }
        ReceiveChannel channel = channels.get(index);
        long wantedLimit = CreditFrame.limit(buffer, offset, channel.creditLimit());
        int backlogBlocks = CreditRequestFrame.backlogBlocks(buffer, offset);
        channel.onCreditRequest(wantedLimit, backlogBlocks);
        if (backlogBlocks > 0) {
            renew(index, nowNs);
            // The sender may have given credit back without this end hearing of it.
            dueChannels |= wantedLimit <= channel.creditLimit() ? 1L << index : 0;
            urgent |= dueChannels != 0;
        }
        return true;
    }

    @Override
    public long dueNs(long nowNs) {
        return urgent ? nowNs : retryNs;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        if (nowNs >= retryNs) {
            renewAll(nowNs);
        }
        if (urgent) {
            fill(out, nowNs);
        }
    }

    @Override
    public void fill(DatagramBuilder out, long nowNs) {
        for (; dueChannels != 0 && out.hasRoom(CreditFrame.BYTES); dueChannels &= dueChannels - 1) {
            int index = Long.numberOfTrailingZeros(dueChannels);
            out.addEliciting(CreditFrame.write(
                    out.buffer, out.position, index, channels.get(index).creditLimit()));
            out.track(index);
        }
        urgent &= dueChannels != 0;
    }

    @Override
    public void onLost(long index, long counter) {
        dueChannels |= 1L << index;
        urgent = true;
    }
}
