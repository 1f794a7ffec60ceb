package io.tickwire.internal.connection;

import static java.util.Objects.requireNonNull;

import io.tickwire.internal.support.Time;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The order in which connections send bulk data when the uplink or the processor cannot serve them all. Most turns go
 * to the oldest download, so that the first to come are the first to play. The rest go round: one in sixteen, or one in
 * three while a long download would keep the others waiting.
 */
final class BulkLine {
    /** A connection that has sent no bulk data for this long has finished. */
    private static final long FINISHED_NS = Time.SECOND_NS;

    /** A download of this many datagrams, about 4 MB, is long. After sixteen times as many it goes to the back. */
    private static final int LONG_DATAGRAMS = 3000;

    private final ArrayDeque<Entry> round = new ArrayDeque<>();
    private final PriorityQueue<Entry> downloads = new PriorityQueue<>(Comparator.comparingLong(entry -> entry.rank));
    private long nextRank;
    private int turns;
    private long longServedNs;
    private int waitingCount;

    /** The one connection that need not wait for proof of room on the uplink, since it finds that. */
    private @Nullable Entry scout;

    /** A task's place in both queues. It stays in one when the other has served it, and is skipped there. */
    static final class Entry {
        final ScheduledTask task;
        private boolean waiting;
        private boolean inRound;
        private boolean inDownloads;
        private long rank;
        private long servedNs;
        int sentDatagrams;

        private Entry(ScheduledTask task) {
            this.task = task;
        }
    }

    void add(ScheduledTask task, boolean download, long nowNs) {
        Entry entry = task.bulk == null ? new Entry(task) : task.bulk;
        task.bulk = entry;
        if (download && !entry.inDownloads) {
            if (nowNs - entry.servedNs > FINISHED_NS || entry.sentDatagrams > 16 * LONG_DATAGRAMS) {
                entry.rank = nextRank++;
                entry.sentDatagrams = 0;
            }
            entry.inDownloads = downloads.add(entry);
        }
        entry.inRound = entry.inRound || round.add(entry);
        waitingCount += entry.waiting ? 0 : 1;
        entry.waiting = true;
        if (scout == null || (!scout.waiting && nowNs - scout.servedNs > FINISHED_NS)) {
            scout = entry;
        }
    }

    boolean isEmpty() {
        return waitingCount == 0;
    }

    boolean isScout(Entry entry) {
        return entry == scout;
    }

    boolean isScoutWaiting() {
        return scout != null && scout.waiting;
    }

    /** Takes the entry whose turn it is. One must be waiting. */
    Entry take(boolean onlyScout, long nowNs) {
        Entry entry = onlyScout ? requireNonNull(scout) : null;
        boolean oldestFirst = ++turns % (nowNs - longServedNs < FINISHED_NS ? 3 : 16) != 0;
        while (entry == null || !entry.waiting) {
            if (oldestFirst && !downloads.isEmpty()) {
                entry = downloads.remove();
                entry.inDownloads = false;
            } else {
                entry = round.remove();
                entry.inRound = false;
            }
        }
        entry.waiting = false;
        entry.servedNs = nowNs;
        longServedNs = entry.sentDatagrams > LONG_DATAGRAMS ? nowNs : longServedNs;
        waitingCount--;
        return entry;
    }
}
