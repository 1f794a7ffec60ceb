package io.tickwire.internal.channel;

import io.tickwire.internal.support.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A connection's incoming channels. Each is made when it is first needed, since most connections use few of them. */
public final class ReceiveChannels {
    /** Unreliable fragments are given up after this long without progress. */
    private static final long FRAGMENT_LIFE_NS = 2 * Time.SECOND_NS;

    private final @Nullable ReceiveChannel[] channels;
    private final IntFunction<ReceiveChannel> factory;
    private final List<ReceiveChannel> inUse = new ArrayList<>(0);
    private long used;
    private boolean holdsFragments;
    private int mostUnfinished;

    public ReceiveChannels(int count, IntFunction<ReceiveChannel> factory) {
        channels = new ReceiveChannel[count];
        this.factory = factory;
    }

    public int size() {
        return channels.length;
    }

    public ReceiveChannel get(int index) {
        ReceiveChannel channel = channels[index];
        if (channel == null) {
            channel = factory.apply(index);
            channels[index] = channel;
            inUse.add(channel);
            used |= 1L << index;
        }
        return channel;
    }

    /** Returns a bit for each channel that exists. */
    public long used() {
        return used;
    }

    /** Takes up the room that the application has made by reading. */
    public void onRead() {
        for (int i = 0; i < inUse.size(); i++) {
            inUse.get(i).postWithheld(false);
        }
    }

    public boolean any(Predicate<ReceiveChannel> test) {
        for (int i = 0; i < inUse.size(); i++) {
            if (test.test(inUse.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** Notes that unreliable fragments may be waiting, which only {@link #checkStuckNs} gives up. */
    public void onFragment() {
        holdsFragments = true;
    }

    public boolean holdsFragments() {
        return holdsFragments;
    }

    /**
     * Gives up stale unreliable fragments, and returns for how long a reliable channel has been stuck. Channels take
     * turns on a slow link, so the time counts for less while many have a message unfinished.
     */
    public long checkStuckNs(long nowNs) {
        long longestNs = 0;
        int unfinished = 0;
        holdsFragments = false;
        for (int i = 0; i < inUse.size(); i++) {
            ReceiveChannel channel = inUse.get(i);
            long stuckNs = channel.checkStuckNs(nowNs);
            if (channel.isReliable()) {
                longestNs = Math.max(longestNs, stuckNs);
                unfinished += channel.isWaiting() ? 1 : 0;
            } else if (stuckNs >= FRAGMENT_LIFE_NS) {
                channel.discardWaiting();
            } else {
                holdsFragments |= channel.isWaiting();
            }
        }
        // The last channel has waited behind all the others, also once those have finished.
        mostUnfinished = unfinished == 0 ? 0 : Math.max(mostUnfinished, unfinished);
        return longestNs / (1 + mostUnfinished / 8);
    }

    /** Returns the longest time for which one of these channels has had messages waiting and none read. */
    public long checkUnreadNs(long watchedChannels, long nowNs) {
        long longestNs = 0;
        for (long rest = used & watchedChannels; rest != 0; rest &= rest - 1) {
            longestNs =
                    Math.max(longestNs, get(Long.numberOfTrailingZeros(rest)).checkUnreadNs(nowNs));
        }
        return longestNs;
    }

    /** Passes on what is whole, and gives up the rest. */
    public void end() {
        for (ReceiveChannel channel : inUse) {
            channel.postWithheld(true);
            channel.discardWaiting();
        }
    }
}
