package io.tickwire.internal.transfer.send;

import io.tickwire.internal.transfer.common.ReceiverCredit;
import io.tickwire.internal.transfer.common.TransferHandle;
import io.tickwire.internal.transfer.receive.IncomingFiles;
import io.tickwire.transfer.AbortReason;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files to one peer. They are offered, sent and reported complete in order, but each starts before those ahead of
 * it have ended, so that their round trips overlap.
 */
public final class OutgoingFiles {
    /** The next file starts once less than this is left of those ahead: two round trips of the default window. */
    private static final long LEAD_BYTES = 1 << 23;

    /** All files share the credit, since a small file would end before its first acknowledgement brought any. */
    final ReceiverCredit credit = new ReceiverCredit();

    private final ArrayDeque<OutgoingFile> waiting = new ArrayDeque<>();

    /**
     * The files from the oldest unfinished one on. Later ones that have ended still count, which bounds what the
     * receiver must remember.
     */
    private final List<OutgoingFile> started = new ArrayList<>();

    private int maxStarted = 1;
    private int nextId;

    OutgoingFiles(int firstId) {
        nextId = firstId;
    }

    int startedCount() {
        return started.size();
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    void add(OutgoingFile file) {
        waiting.add(file);
    }

    boolean isOldest(OutgoingFile file) {
        return started.get(0).equals(file);
    }

    /** Sets how many files the receiver lets run at once. */
    void allow(int fileCount) {
        maxStarted = Math.max(1, Math.min(IncomingFiles.MAX_FILES, fileCount));
    }

    /** Returns the unfinished file that an id, its own or a part's, belongs to. */
    @Nullable
    OutgoingFile find(int id) {
        for (int i = 0; i < started.size(); i++) {
            OutgoingFile file = started.get(i);
            if (!file.handle.isDone() && Integer.compareUnsigned(id - file.id, file.idCount) < 0) {
                return file;
            }
        }
        return null;
    }

    void tick() {
        for (int i = 0; i < started.size(); ) {
            OutgoingFile file = started.get(i);
            file.tick();
            if (i == 0) {
                file.handle.releaseCompletion();
            }
            if (i == 0 && file.handle.isDone()) {
                started.remove(0);
            } else {
                i++;
            }
        }
    }

    void startWaiting() {
        long leftBytes = 0;
        for (int i = 0; i < started.size(); i++) {
            TransferHandle handle = started.get(i).handle;
            leftBytes += handle.isDone() ? 0 : handle.size() - handle.transferredBytes();
        }
        while (!waiting.isEmpty() && started.size() < maxStarted && leftBytes < LEAD_BYTES) {
            OutgoingFile file = waiting.remove();
            leftBytes += file.handle.size();
            file.handle.holdCompletion();
            started.add(file);
            nextId += file.start(nextId);
        }
    }

    /** Sends segments, the oldest file's first, and returns their number. */
    int takeTurn() {
        int sent = 0;
        for (int i = 0; i < started.size() && !started.get(i).budget.isTurnOver(); i++) {
            sent += started.get(i).takeTurn();
        }
        return sent;
    }

    /**
     * Ends the queued files that the application has aborted. There may be thousands, so this runs only after an abort.
     */
    public void dropCancelled() {
        waiting.removeIf(file -> {
            file.tick();
            return file.handle.isDone();
        });
    }

    void abandonStarted(AbortReason reason) {
        for (OutgoingFile file : started) {
            file.abandon(reason);
            file.handle.releaseCompletion();
        }
        started.clear();
    }

    void abandonWaiting(AbortReason reason) {
        waiting.forEach(file -> file.abandon(reason));
        waiting.clear();
    }
}
