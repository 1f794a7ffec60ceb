package io.tickwire.internal.connection;

import io.tickwire.CloseReason;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.support.TimerHeap;
import org.jspecify.annotations.Nullable;

/** Something that the agent runs when it has work or a timer is due. */
public abstract class ScheduledTask extends TimerHeap.Timer {
    boolean ready;
    boolean inGameLine;
    Uplink.Place place = Uplink.Place.MIDDLE;

    /** Made when it first has bulk data. */
    BulkLine.@Nullable Entry bulk;

    /**
     * Does what is due, then tells the scheduler when to come back.
     *
     * @param budget the most datagrams to send
     * @param bulkAllowed whether channels of priority 0 may send
     * @return the datagrams sent
     */
    protected abstract int run(long nowNs, int budget, boolean bulkAllowed);

    /** Ends at once, because the endpoint is closing or the task has thrown. */
    public abstract void abort(CloseReason reason, long nowNs);
}
