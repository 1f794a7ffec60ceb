package io.tickwire.internal.transfer.common;

import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Require;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.thread.CommandQueue;
import io.tickwire.internal.transfer.file.DiskQueue;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.TransferSettings;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What all the transfers of one endpoint or carrier share: settings, counters, the time and the disk. */
public final class TransferContext {
    public final int maxSegmentBytes;
    public final long minResendNs;
    public final long giveUpNs;
    public final long peerBytesPerSecond;
    public final int windowBytes;
    public final int maxIncoming;

    public final Counters counters;

    final Log log;

    public final DiskQueue disk;
    public final CommandQueue commands;
    public final TransferPacketWriter packets = new TransferPacketWriter();
    public final BandwidthCap bandwidthCap;

    /** Set when the application has aborted some transfer. */
    public final AtomicBoolean cancelled = new AtomicBoolean();

    /** The time of the packet or tick that is being handled. */
    public long nowNs = Time.START_NS;

    public long nextTickNs = Time.NEVER;
    public int incomingCount;

    /** The memory of the segments that wait for the answers to offers. */
    public int earlyBytes;

    public TransferContext(Settings settings, Counters counters, Log log, Executor fileExecutor, Runnable wake) {
        maxSegmentBytes = settings.get(TransferSettings.SEGMENT_BYTES);
        minResendNs = settings.nanos(TransferSettings.RESEND_TIMEOUT);
        giveUpNs = settings.nanos(TransferSettings.GIVE_UP_TIMEOUT);
        if (giveUpNs <= minResendNs) {
            throw new IllegalArgumentException("transferGiveUpTimeout=" + Require.show(Duration.ofNanos(giveUpNs))
                    + " must be above transferResendTimeout=" + Require.show(Duration.ofNanos(minResendNs)));
        }
        peerBytesPerSecond = settings.get(TransferSettings.PEER_BYTES_PER_SECOND);
        windowBytes = settings.get(TransferSettings.WINDOW_BYTES);
        maxIncoming = settings.get(TransferSettings.MAX_INCOMING);
        this.counters = counters;
        this.log = log;
        disk = new DiskQueue(fileExecutor, settings.get(TransferSettings.FILE_MEMORY_BYTES), wake, log, this::onFault);
        commands = new CommandQueue(wake, false);
        bandwidthCap = new BandwidthCap(this, settings.get(TransferSettings.BYTES_PER_SECOND));
    }

    /** Runs what other threads have queued, and returns how much that was. */
    public int runCommands() {
        int count = 0;
        for (Runnable command; (command = commands.nextCommand()) != null; count++) {
            command.run();
        }
        return count;
    }

    /** Tells whether a deadline has come, and otherwise asks for a tick then. Every tick must ask anew. */
    public boolean isDue(long deadlineNs) {
        if (deadlineNs <= nowNs) {
            return true;
        }
        tickBy(deadlineNs);
        return false;
    }

    public void tickBy(long deadlineNs) {
        nextTickNs = Math.min(nextTickNs, deadlineNs);
    }

    /** Returns a reason for giving up if a peer that was last heard at {@code heardNs} has been silent too long. */
    public @Nullable AbortReason silence(long heardNs) {
        return isDue(heardNs + giveUpNs)
                ? local(AbortReason.Cause.TIMED_OUT, "nothing heard for " + Require.show(Duration.ofNanos(giveUpNs)))
                : null;
    }

    /** Counts and logs an unexpected failure, and returns the reason for aborting its transfer. Any thread may call. */
    public AbortReason onFault(Throwable error) {
        counters.increment(Count.INTERNAL_ERRORS);
        log.warn("an internal error aborted a transfer", error);
        // The peer sees the text, so it leaves out the message.
        return local(AbortReason.Cause.INTERNAL_ERROR, error.getClass().getName());
    }

    public static AbortReason local(AbortReason.Cause cause, String text) {
        return new AbortReason(cause, text, false);
    }
}
