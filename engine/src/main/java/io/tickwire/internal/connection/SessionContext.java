package io.tickwire.internal.connection;

import io.tickwire.Limits;
import io.tickwire.Setting;
import io.tickwire.Timing;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.handle.EndpointQueues;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Define;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Settings;
import java.util.random.RandomGenerator;
import org.agrona.concurrent.UnsafeBuffer;

/** What the sessions of one endpoint share. Only the agent uses it. */
public final class SessionContext {
    /** Where every counter and sequence starts. Both ends must agree; only tests of the wire's wraps change it. */
    public static final Setting<Long> FIRST_SEQUENCE = Define.range("firstSequence", 0L, 0L, 1L << 48);

    public final Settings settings;
    public final EndpointQueues queues;
    public final Scheduler scheduler;
    public final Counters counters;
    public final EngineClock clock;
    public final RandomGenerator random;
    public final Uplink uplink;
    public final long idleTimeoutNs;
    public final long keepAliveNs;
    public final long closeTimeoutNs;
    public final long slowPeerTimeoutNs;

    /** The datagram being written. */
    public final UnsafeBuffer sendBuffer;

    /** Everything that arrived before this has been read. Silence is measured to here, so a pause times nobody out. */
    public long readUpToNs;

    /** When the agent began to read the sockets in this cycle. */
    public long receiveStartNs;

    /** The agent does not sleep before this. */
    public long awakeUntilNs;

    public SessionContext(
            Settings settings, EndpointQueues queues, Scheduler scheduler, EngineClock clock, RandomGenerator random) {
        this.settings = settings;
        this.queues = queues;
        this.scheduler = scheduler;
        uplink = scheduler.uplink;
        this.counters = queues.counters;
        this.clock = clock;
        this.random = random;
        idleTimeoutNs = settings.nanos(Timing.IDLE_TIMEOUT);
        keepAliveNs = settings.nanos(Timing.KEEP_ALIVE);
        closeTimeoutNs = settings.nanos(Timing.CLOSE_TIMEOUT);
        slowPeerTimeoutNs = settings.nanos(Timing.SLOW_PEER_TIMEOUT);
        sendBuffer = new UnsafeBuffer(queues.memory.allocate(slotBytes(settings) + Long.BYTES));
    }

    /** Returns the present for a datagram being read, without another look at the clock. */
    public long timeOf(Datagram datagram) {
        return Math.max(receiveStartNs, datagram.arrivalNs);
    }

    /** Returns the size of a pooled block: enough for this endpoint's datagrams and for an Ethernet frame's. */
    public static int slotBytes(Settings settings) {
        return Math.max(settings.get(Limits.DATAGRAM_BYTES), PathMtu.ETHERNET_DATAGRAM_BYTES);
    }
}
