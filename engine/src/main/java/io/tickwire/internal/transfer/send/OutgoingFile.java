package io.tickwire.internal.transfer.send;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.internal.support.Time;
import io.tickwire.internal.transfer.common.PartPlan;
import io.tickwire.internal.transfer.common.TransferHandle;
import io.tickwire.internal.transfer.file.SegmentSource;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.SharedFile;
import org.jspecify.annotations.Nullable;

/** A file: a manifest, then overlapping parts from where the receiver asks, then the wait for it to be stored. */
public final class OutgoingFile extends OutgoingTransfer {
    /** A part must fit 65,535 segments of the smallest size, 64 bytes. */
    public static final int PART_BYTES = 4_000_000;

    private static final long MAX_ASK_INTERVAL_NS = Time.SECOND_NS / 2;

    private final SharedFile file;
    private final OutgoingFiles queue;
    private final @Nullable SegmentSender[] parts = new SegmentSender[PartPlan.OVERLAP];
    private @Nullable PartPlan plan;
    private int oldestPart;
    private int nextPart;
    private long finishedBytes;
    private long heardNs;
    private long nextAskNs;
    private long askIntervalNs;
    private boolean offered;

    public OutgoingFile(PeerSender sender, SharedFile file, SegmentSource source, TransferHandle handle) {
        super(sender.budget, MultipartFlyweight.FILE_TYPE, source, handle);
        this.file = file;
        queue = sender.files;
    }

    @Override
    int onStart() {
        heardNs = context.nowNs;
        return 1 + new PartPlan(id, 0, file.size(), PART_BYTES).count();
    }

    public void onAnswer(ManifestAnswerFlyweight answer) {
        if (!isRunning() || answer.id() != id || answer.start() > file.size()) {
            return;
        }
        heardNs = context.nowNs;
        if (answer.start() == ManifestAnswerFlyweight.UNDECIDED) {
            queue.allow(answer.creditBytes());
        } else if (plan == null) {
            plan = new PartPlan(id, answer.start(), file.size(), PART_BYTES);
            if (queue.startedCount() == 1) {
                queue.credit.bytes = answer.creditBytes();
            }
            finishedBytes = answer.start();
            handle.skip(finishedBytes);
        }
    }

    @Override
    @Nullable
    AbortReason onTick() {
        if (plan == null || oldestPart == plan.count()) {
            ask();
            return context.silence(heardNs);
        }
        heardNs = context.nowNs;
        for (SegmentSender part : parts) {
            AbortReason silence = part == null ? null : part.tick();
            if (silence != null) {
                return silence;
            }
        }
        return null;
    }

    @Override
    int onTurn() {
        int sent = 0;
        for (int index = oldestPart; index < nextPart || startPart(); index++) {
            SegmentSender part = parts[index % parts.length];
            sent += part == null ? 0 : part.send();
        }
        return sent;
    }

    @Override
    public void onAcknowledgement(AcknowledgementFlyweight packet) {
        int slot = slotOf(packet.id());
        if (slot >= 0) {
            requireNonNull(parts[slot]).onAcknowledgement(packet);
            reportProgress();
        }
    }

    @Override
    public void onFullAcknowledgement(int acknowledgedId) {
        if (acknowledgedId == id && plan == null) {
            handle.skip(file.size());
        }
        super.onFullAcknowledgement(acknowledgedId);
        int slot = slotOf(acknowledgedId);
        if (slot >= 0) {
            finishedBytes += requireNonNull(parts[slot]).totalBytes();
            closePart(slot);
            while (oldestPart < nextPart && parts[oldestPart % parts.length] == null) {
                oldestPart++;
            }
            heardNs = context.nowNs;
            askIntervalNs = budget.lossTimeouts.resendTimeoutNs();
            nextAskNs = context.nowNs + askIntervalNs;
            reportProgress();
        }
    }

    @Override
    void onStop() {
        for (int slot = 0; slot < parts.length; slot++) {
            closePart(slot);
        }
    }

    /**
     * Sends or repeats the manifest. After the last part, the answers show that a receiver which is still hashing is
     * alive.
     */
    private void ask() {
        boolean follows = !queue.isOldest(this);
        if (follows && offered && budget.link.isReliable()) {
            heardNs = context.nowNs; // The oldest file's repeats are enough to show that the receiver is alive.
        } else if (context.isDue(nextAskNs)) {
            offered = context.packets.offer(budget.link, id, file, PART_BYTES + (follows ? 1 : 0));
            long longerNs = Math.min(2 * askIntervalNs, Math.min(MAX_ASK_INTERVAL_NS, context.giveUpNs / 8));
            askIntervalNs = Math.max(budget.lossTimeouts.resendTimeoutNs(), longerNs);
            nextAskNs = context.nowNs + askIntervalNs;
            context.tickBy(nextAskNs);
        }
    }

    /** Starts the next part as soon as the last has sent each segment once, so that the link never idles. */
    private boolean startPart() {
        if (plan == null || nextPart == plan.count() || nextPart - oldestPart == parts.length) {
            return false;
        }
        SegmentSender last = parts[Math.floorMod(nextPart - 1, parts.length)];
        if (last != null && !last.hasSentAll()) {
            return false;
        }
        var slice = new SegmentSender.Slice(source, plan.position(nextPart), plan.length(nextPart));
        parts[nextPart % parts.length] =
                new SegmentSender(budget, PartPlan.type(nextPart), plan.id(nextPart), slice, queue.credit);
        nextPart++;
        context.tickBy(context.nowNs);
        return true;
    }

    private int slotOf(int partId) {
        for (int slot = 0; slot < parts.length; slot++) {
            SegmentSender part = parts[slot];
            if (part != null && part.id() == partId) {
                return slot;
            }
        }
        return -1;
    }

    private void closePart(int slot) {
        SegmentSender part = parts[slot];
        if (part != null) {
            part.close();
            parts[slot] = null;
        }
    }

    private void reportProgress() {
        long bytes = finishedBytes;
        for (SegmentSender part : parts) {
            bytes += part == null ? 0 : part.acknowledgedBytes();
        }
        handle.progress(bytes);
    }
}
