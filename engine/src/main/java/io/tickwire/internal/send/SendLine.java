package io.tickwire.internal.send;

import io.tickwire.internal.support.LinkedQueue;
import io.tickwire.internal.support.Time;

/** The send queues that have messages, in line for the agent. */
public final class SendLine {
    /**
     * A sender that is still writing after this many reads has been descheduled, and is waited for without spinning.
     */
    private static final int PATIENT_READS = 256;

    /** What stands in line. */
    abstract static class Entry extends LinkedQueue.Node<Entry> {
        /** Passes on the released messages, oldest first, and tells whether there were any. */
        abstract boolean read(long nowNs);
    }

    private final LinkedQueue<Entry> queues = new LinkedQueue<>();
    private final Runnable wakeAgent;
    /** Whether a message may have been released since the last read. */
    private volatile boolean due;

    private int fruitlessReads;

    SendLine(Runnable wakeAgent) {
        this.wakeAgent = wakeAgent;
    }

    void add(Entry queue) {
        queues.add(queue);
    }

    /** Has the agent read the line. Any thread may call. */
    void signal() {
        due = true;
        wakeAgent.run();
    }

    // The rest is the agent's.

    /** Passes on all that has been released, and returns the number of queues that had some. */
    public int read(long nowNs) {
        if (!due) {
            return 0;
        }
        due = false;
        int count = 0;
        for (Entry queue = queues.poll(); queue != null; queue = queues.pollBatch()) {
            count += queue.read(nowNs) ? 1 : 0;
        }
        fruitlessReads = count == 0 && due ? Math.min(fruitlessReads + 1, PATIENT_READS) : 0;
        return count;
    }

    /** Has the next cycle read the line again. */
    void retry() {
        due = true;
    }

    public boolean isDue() {
        return due;
    }

    /** Returns how soon {@link #read} is needed, or {@link Time#NEVER}. */
    public long waitNs() {
        return !due ? Time.NEVER : fruitlessReads < PATIENT_READS ? 0 : Time.MILLISECOND_NS;
    }
}
