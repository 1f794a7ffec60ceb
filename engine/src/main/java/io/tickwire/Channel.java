package io.tickwire;

import io.tickwire.internal.support.Require;
import java.time.Duration;

/**
 * A named stream of messages with one delivery guarantee. Order and flow credit are kept per channel, so a gap in one
 * never holds up another. Immutable: declare channels as constants and list them in a {@link Protocol}.
 */
public final class Channel {
    /** The priority of a channel that was given none. */
    public static final int DEFAULT_PRIORITY = 4;

    /** The highest priority. The lowest is 0, which marks bulk data. */
    public static final int MAX_PRIORITY = 7;

    private static final int MAX_NAME_LENGTH = 32;

    /** What a channel promises about its messages. */
    public enum Mode {
        /** Each message arrives once, in the order sent. */
        RELIABLE_ORDERED,
        /** Each message arrives once, as soon as it is whole. */
        RELIABLE_UNORDERED,
        /** Each message arrives at most once and is never resent. */
        UNRELIABLE,
        /** Unreliable; a newer message replaces an unsent one, and none is delivered after a newer one. */
        LATEST;

        /** Tells whether lost messages are resent. */
        public boolean isReliable() {
            return this == RELIABLE_ORDERED || this == RELIABLE_UNORDERED;
        }
    }

    private final String name;
    private final Mode mode;
    private final int priority;
    private final long timeToLiveNs;
    private final boolean repeats;
    private final int inboundLimit;

    private Channel(String name, Mode mode, int priority, long timeToLiveNs, boolean repeats, int inboundLimit) {
        this.name = name;
        this.mode = mode;
        this.priority = priority;
        this.timeToLiveNs = timeToLiveNs;
        this.repeats = repeats;
        this.inboundLimit = inboundLimit;
    }

    /** Returns a channel of the given mode. The name has 1 to 32 characters. */
    public static Channel of(String name, Mode mode) {
        Require.between("channel name length", name.length(), 1, MAX_NAME_LENGTH);
        return new Channel(name, mode, DEFAULT_PRIORITY, 0, true, 0);
    }

    /** Returns a {@link Mode#RELIABLE_ORDERED} channel. */
    public static Channel reliable(String name) {
        return of(name, Mode.RELIABLE_ORDERED);
    }

    /** Returns a {@link Mode#RELIABLE_UNORDERED} channel. */
    public static Channel reliableUnordered(String name) {
        return of(name, Mode.RELIABLE_UNORDERED);
    }

    /** Returns an {@link Mode#UNRELIABLE} channel. */
    public static Channel unreliable(String name) {
        return of(name, Mode.UNRELIABLE);
    }

    /** Returns a {@link Mode#LATEST} channel. */
    public static Channel latest(String name) {
        return of(name, Mode.LATEST);
    }

    /**
     * Returns a copy with a priority from 0 to 7. When channels compete, each step up earns four times the bandwidth,
     * so a low one is slowed but never starved. Priority 0 is bulk: it also yields to other connections' messages.
     */
    public Channel withPriority(int priority) {
        Require.between("priority", priority, 0, MAX_PRIORITY);
        return new Channel(name, mode, priority, timeToLiveNs, repeats, inboundLimit);
    }

    /** Returns a copy whose messages are neither sent nor resent once they are this old. */
    public Channel withTimeToLive(Duration timeToLive) {
        return new Channel(name, mode, priority, Require.timeToLiveNs(timeToLive), repeats, inboundLimit);
    }

    /** Returns a copy that gets no repeats and no parity, which saves bytes and costs latency. */
    public Channel withoutRepeats() {
        return new Channel(name, mode, priority, timeToLiveNs, false, inboundLimit);
    }

    /**
     * Returns a copy from which this end's handler gets at most this many messages a second from each peer, after a
     * burst of a quarter second's. Beyond that reliable messages wait, which slows their sender, and unreliable ones
     * are dropped once the window is full. Other channels go on.
     */
    public Channel withInboundLimit(int messagesPerSecond) {
        Require.between("inbound limit", messagesPerSecond, 1, Integer.MAX_VALUE);
        return new Channel(name, mode, priority, timeToLiveNs, repeats, messagesPerSecond);
    }

    /** Returns the name, which both ends must agree on. */
    public String name() {
        return name;
    }

    /** Returns the mode, which both ends must agree on. */
    public Mode mode() {
        return mode;
    }

    /** Returns the priority of messages sent from this end. */
    public int priority() {
        return priority;
    }

    /** Returns the time to live of messages sent from this end, or 0 for no limit. */
    public long timeToLiveNs() {
        return timeToLiveNs;
    }

    /** Tells whether repeats or parity go ahead of any loss. */
    public boolean repeats() {
        return repeats;
    }

    /** Returns the most messages a second that this end takes from a peer, or 0 for no limit. */
    public int inboundLimit() {
        return inboundLimit;
    }

    @Override
    public String toString() {
        return name;
    }
}
