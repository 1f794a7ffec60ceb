package io.tickwire.internal.events;

import io.tickwire.internal.send.ChannelTable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the application may still answer a reliable message, which a graceful close waits for. It may from the
 * moment that its handler is given the message until that room is polled again, so an answer can also come later in the
 * same tick.
 */
public final class Answers {
    private static final AtomicLongFieldUpdater<Answers> READ =
            AtomicLongFieldUpdater.newUpdater(Answers.class, "readCount");

    private final long reliableChannels;

    // These count what the agent posts in one piece: a block of whole messages, or one fragmented message.
    private long postedCount;
    private volatile long readCount;
    private volatile long answerableCount = Long.MAX_VALUE;

    /** The polls of the room that last passed on a message, and their count at that time. */
    private volatile @Nullable AtomicLong room;

    private volatile long pollCount;

    /** Whether the application has paused a channel for a reason of its own, and not to wait for room to answer. */
    private volatile boolean paused;

    private volatile boolean forgone;

    public Answers(ChannelTable channels) {
        reliableChannels = IntStream.range(0, channels.size())
                .filter(i -> !channels.isSystem(i) && channels.get(i).mode().isReliable())
                .mapToLong(i -> 1L << i)
                .sum();
    }

    public void onPosted(int channel) {
        postedCount += reliableChannels >>> channel & 1;
    }

    void onHanded(int channel, AtomicLong polls) {
        if ((reliableChannels >>> channel & 1) != 0 && readCount < answerableCount && (room != polls || !isOpen())) {
            pollCount = polls.get();
            room = polls;
        }
    }

    void onRead(int channel) {
        if ((reliableChannels >>> channel & 1) != 0) {
            READ.lazySet(this, readCount + 1);
        }
    }

    /** Tells whether a send may be an answer. */
    public boolean isOpen() {
        AtomicLong last = room;
        return last != null && last.get() == pollCount;
    }

    void setPaused(boolean pause) {
        paused = pause;
    }

    /** Notes that the application closes, so has no more to say to what it was given, nor to what it has paused. */
    public void onOwnClose() {
        room = null;
        if (paused) {
            forgo();
        }
    }

    /** Lets the close go ahead of the messages that are still unread. */
    void forgo() {
        forgone = true;
    }

    /** Leaves all later messages without an answer, since one end must have the last word. Only the agent calls. */
    public void limitToPosted() {
        answerableCount = Math.min(answerableCount, postedCount);
    }

    /** Tells whether an answer may still be sent. Only the agent calls. */
    public boolean areAwaited() {
        return !forgone && (readCount < Math.min(postedCount, answerableCount) || isOpen());
    }

    public long readCount() {
        return readCount;
    }
}
