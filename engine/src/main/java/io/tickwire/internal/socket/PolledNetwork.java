package io.tickwire.internal.socket;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;

import io.tickwire.Setting;
import io.tickwire.Sockets;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.SocketErrors;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.thread.ShortParks;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What both socket paths share: taking ready sockets in turn, and sleeping. A lone socket is read directly, so a
 * spinning agent pays for nothing but the read.
 */
public abstract class PolledNetwork<S extends PolledSocket> implements Network {
    /** The datagrams that a socket may deliver before the next one's turn. */
    private static final int TURN = 32;

    /**
     * With this many sockets ready, each is read only once. One more poll then finds those with more, which is cheaper
     * than a second read of each.
     */
    private static final int MANY_SOCKETS = 4;

    private static final int FAILURES_BEFORE_BACKOFF = 3;

    private enum State {
        AWAKE,
        WOKEN,
        POLLING,
        PARKED
    }

    /** For the large buffers, which a later network reuses. */
    public final DirectMemory memory = new DirectMemory();

    public final Settings settings;
    public final Log log;
    public final SocketErrors errors;
    public final Datagram datagram = new Datagram();

    private final List<S> sources = new ArrayList<>();
    private final ArrayDeque<S> ready = new ArrayDeque<>();
    private final AtomicReference<State> state = new AtomicReference<>(State.AWAKE);
    private final Naps naps = new Naps();
    private final ShortParks parks = new ShortParks();
    private final long napNs;
    private volatile @Nullable Thread sleeper;

    /** Turns until the poller is asked again, so that a flooded socket cannot hide the others. */
    private int turnsLeft;

    private long pollCount;

    /** Whether a socket may hold datagrams that only the next poll will show. */
    private boolean mayHoldMore;

    private int failuresInARow;
    private boolean warnedOfCap;

    protected PolledNetwork(Settings settings, Counters counters, Log log) {
        this.settings = settings;
        this.log = log;
        errors = new SocketErrors(counters, log);
        napNs = settings.nanos(Sockets.NAP);
    }

    /** Adds a socket to the poller. */
    protected abstract void watch(S source) throws IOException;

    /** Calls {@link #markReady} for each readable socket, waiting up to {@code timeoutNs} for one. */
    protected abstract void poll(long timeoutNs) throws IOException;

    /** Ends a {@link #poll} in progress, or else the next one. Any thread may call, also after close. */
    protected abstract void interruptPoll();

    /** Returns the shortest wait that {@link #poll} is good for. */
    protected abstract long shortestPollNs();

    /** Returns for how long datagrams may wait unread without spoiling what is measured from them. */
    protected abstract long longestDozeNs();

    @Override
    public final int receive(int budget) {
        S lone = loneSource();
        int count = lone == null ? readMany(budget) : lone.read(budget);
        naps.onReceived(count);
        return count;
    }

    private int readMany(int budget) {
        // The caller takes a count below the budget to mean that all sockets are empty, so poll again before returning
        // one.
        int count = turnsLeft == 0 ? 0 : readReady(budget);
        for (boolean stale = !sources.isEmpty(); stale && count < budget; stale = mayHoldMore) {
            tryPoll(0);
            count += readReady(budget - count);
        }
        return count;
    }

    private int readReady(int budget) {
        int count = 0;
        while (count < budget && !ready.isEmpty()) {
            S source = ready.remove();
            turnsLeft = Math.max(0, turnsLeft - 1);
            source.queued = false;
            if (source.open) {
                count += source.empty && ready.size() >= MANY_SOCKETS
                        ? readOnce(source)
                        : takeTurn(source, budget - count);
            }
        }
        return count;
    }

    /**
     * Reads one datagram, since a socket seldom has more. If it has, the next poll reports it and it gets a whole turn.
     */
    private int readOnce(S source) {
        int count = source.read(1);
        source.readOnceAtPoll = pollCount;
        mayHoldMore |= !source.empty;
        return count;
    }

    private int takeTurn(S source, int budget) {
        int count = source.read(Math.min(TURN, budget));
        if (source.open && !source.empty) {
            markReady(source);
        }
        return count;
    }

    @Override
    public final void await(long timeoutNs, long dozeNs) {
        flush();
        long nowNs = System.nanoTime();
        boolean mayPark = parks.areShort(nowNs);
        boolean mayNap = mayPark && napNs > 0 && timeoutNs > 0;
        if (mayNap && dozeNs > napNs) {
            park(Math.min(timeoutNs, Math.min(dozeNs, longestDozeNs())));
        } else if (mayNap && naps.shouldNap(nowNs)) {
            parks.park(Math.min(timeoutNs, napNs)); // Not even a send ends a nap: it joins the next batch.
        } else if (failuresInARow >= FAILURES_BEFORE_BACKOFF || (mayPark && timeoutNs < shortestPollNs())) {
            park(Math.min(timeoutNs, MILLISECOND_NS)); // A broken socket may stay readable for ever.
            failuresInARow = Math.min(failuresInARow, FAILURES_BEFORE_BACKOFF - 1);
        } else if (timeoutNs > 0 && state.compareAndSet(State.AWAKE, State.POLLING)) {
            tryPoll(timeoutNs);
        }
        state.getAndSet(State.AWAKE); // Reads the waker's write, so the caller sees the work that came with it.
    }

    private void park(long timeoutNs) {
        sleeper = Thread.currentThread();
        if (timeoutNs > 0 && state.compareAndSet(State.AWAKE, State.PARKED)) {
            parks.park(timeoutNs);
        }
    }

    @Override
    public final void wake() {
        State before = state.getAndSet(State.WOKEN);
        if (before == State.POLLING) {
            interruptPoll();
        } else if (before == State.PARKED) {
            LockSupport.unpark(sleeper);
        }
    }

    @Override
    public final List<InetAddress> sourcesFor(InetAddress target) throws IOException {
        return Interfaces.sourcesFor(target);
    }

    public final void add(S source) throws IOException {
        sources.add(source);
        if (sources.size() > 1) {
            ensureWatched(sources.get(0));
            ensureWatched(source);
        }
    }

    public final void remove(S source) {
        source.open = false;
        sources.remove(source);
    }

    public final void closeSources() {
        while (!sources.isEmpty()) {
            sources.get(sources.size() - 1).close();
        }
    }

    /** Returns the only socket, or null if there are none or many. */
    public final @Nullable S loneSource() {
        return sources.size() == 1 ? sources.get(0) : null;
    }

    public final void markReady(S source) {
        if (!source.queued) {
            source.empty |= pollCount - source.readOnceAtPoll > 1; // A poll in between found nothing.
            source.readOnceAtPoll = PolledSocket.NO_POLL;
            source.queued = true;
            ready.add(source);
        }
    }

    public final void readSucceeded() {
        failuresInARow = 0;
    }

    public final void readFailed(Throwable cause) {
        failuresInARow = Math.min(failuresInARow + 1, FAILURES_BEFORE_BACKOFF);
        errors.receiveFailed(cause);
    }

    /** Warns once of a capped buffer. The default is sized for a server, so a client that kept it is not warned. */
    public final void checkBuffer(Setting<Integer> setting, int grantedBytes, boolean server) {
        int askedBytes = settings.get(setting);
        if (grantedBytes < askedBytes && !warnedOfCap && (server || askedBytes != setting.defaultValue())) {
            warnedOfCap = true;
            String limit = setting.equals(Sockets.RECEIVE_BUFFER_BYTES) ? "net.core.rmem_max" : "net.core.wmem_max";
            log.warn(
                    setting.name() + "=" + askedBytes + " was capped at " + grantedBytes
                            + " by the operating system, so bursts may be dropped; on Linux, raise " + limit,
                    null);
        }
    }

    private void tryPoll(long timeoutNs) {
        pollCount++;
        mayHoldMore = false;
        try {
            poll(timeoutNs);
        } catch (IOException e) {
            readFailed(e);
        }
        turnsLeft = ready.size();
    }

    public final void ensureWatched(S source) throws IOException {
        if (!source.watched) {
            watch(source);
            source.watched = true;
        }
    }
}
