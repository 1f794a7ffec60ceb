package io.tickwire.internal.connection;

import io.tickwire.Channel;
import io.tickwire.internal.handle.ConnectionEvents;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.SendAdmission;
import io.tickwire.internal.support.Absence;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/** Watches the channels that have refused a send, until each is writable again or its peer proves too slow. */
final class Writability {
    /** Room in the pool is freed by others, and no event tells of it. */
    private static final long RECHECK_NS = 2 * Time.MILLISECOND_NS;

    private final SendAdmission sends;
    private final ConnectionEvents events;
    private final ChannelTable channels;
    private final long slowPeerTimeoutNs;
    private final Absence absence;
    private final long[] refusedSinceNs;
    private long watchedChannels;
    private long dueNs = Time.NEVER;

    Writability(
            SendAdmission sends,
            ConnectionEvents events,
            ChannelTable channels,
            long slowPeerTimeoutNs,
            Absence absence) {
        this.absence = absence;
        this.sends = sends;
        this.events = events;
        this.channels = channels;
        this.slowPeerTimeoutNs = slowPeerTimeoutNs;
        this.refusedSinceNs = new long[channels.size()];
    }

    /** Signals the channels that have room, and returns why the peer is too slow, or null. */
    @Nullable
    String check(long peerUnreadNs, long nowNs) {
        dueNs = Time.NEVER;
        Channel stuck = checkRefused(nowNs);
        if (stuck != null) {
            return "channel " + stuck + " stayed back-pressured";
        }
        if (slowPeerTimeoutNs == 0) {
            return null;
        }
        for (long rest = channels.gameChannels(); rest != 0; rest &= rest - 1) {
            int index = Long.numberOfTrailingZeros(rest);
            if (nowNs - absence.postpone(nowNs - sends.gate(index).ageNs(nowNs)) >= slowPeerTimeoutNs) {
                return "a message on channel " + channels.get(index) + " stayed queued";
            }
        }
        return peerUnreadNs >= slowPeerTimeoutNs ? "the peer's application has stopped reading" : null;
    }

    private @Nullable Channel checkRefused(long nowNs) {
        for (long rest = sends.refusedChannels(); rest != 0; rest &= rest - 1) {
            int index = Long.numberOfTrailingZeros(rest);
            if (sends.takeWritable(index)) {
                events.postWritable(index);
                watchedChannels &= ~(1L << index);
                continue;
            }
            if ((watchedChannels >>> index & 1) == 0) {
                watchedChannels |= 1L << index;
                refusedSinceNs[index] = nowNs;
            }
            Channel channel = channels.get(index);
            boolean halfEmpty = sends.gate(index).isHalfEmpty();
            if (halfEmpty && !sends.isPeerSilent()) {
                dueNs = Math.min(dueNs, nowNs + RECHECK_NS);
            }
            boolean ownFault = !halfEmpty || sends.gate(index).account.heldBlocks() > MemoryBudget.FLOOR_BLOCKS;
            if (!ownFault) {
                refusedSinceNs[index] = nowNs;
            } else if (slowPeerTimeoutNs > 0 && channel.priority() > 0) {
                dueNs = Math.min(dueNs, absence.postpone(refusedSinceNs[index]) + slowPeerTimeoutNs);
                if (dueNs <= nowNs) {
                    return channel;
                }
            }
        }
        return null;
    }

    /** No writable event comes to a shut channel, so a handler that waits for one must be woken otherwise. */
    void resumeShutChannels() {
        for (long rest = sends.refusedChannels(); rest != 0; rest &= rest - 1) {
            int index = Long.numberOfTrailingZeros(rest);
            if (sends.takeShut(index)) {
                events.resume(index);
            }
        }
    }

    long dueNs() {
        return dueNs;
    }
}
