package io.tickwire.internal.send;

import io.tickwire.Channel;
import io.tickwire.Limits;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Faults;
import io.tickwire.internal.support.Settings;
import java.util.concurrent.atomic.AtomicInteger;

/** What all of an endpoint's connections share in order to send, and where the agent reads their messages. */
public final class SendContext {
    public final SendLine gameLine;

    final Faults faults;
    final Counters counters;
    final EngineClock clock;
    final int maxMessageBytes;
    final int datagramBytes;
    /** The system channels have a line of their own, so that bulk data never passes for a waiting game. */
    final FlushHold systemHold;

    final boolean manualFlush;

    private final MemoryBudget budget;
    private final int channelQueueBytes;

    public SendContext(
            Settings settings,
            boolean manualFlush,
            MemoryBudget budget,
            Runnable wakeAgent,
            EngineClock clock,
            Counters counters,
            Faults faults) {
        this.manualFlush = manualFlush;
        this.budget = budget;
        this.clock = clock;
        this.counters = counters;
        this.faults = faults;
        datagramBytes = Math.max(Framing.BASE_DATAGRAM_BYTES, settings.get(Limits.DATAGRAM_BYTES));
        channelQueueBytes = settings.get(Limits.CHANNEL_QUEUE_BYTES);
        maxMessageBytes = settings.get(Limits.MAX_MESSAGE_BYTES);
        gameLine = new SendLine(wakeAgent);
        systemHold = new FlushHold(new SendLine(wakeAgent), new AtomicInteger(), false);
    }

    /**
     * A latest channel has room beyond a message begun and one waiting, or it would keep the old and refuse the new.
     */
    ChannelGate newGate(Channel channel) {
        int spareBytes =
                channel.mode() == Channel.Mode.LATEST ? 2 * (maxMessageBytes + ChannelGate.MESSAGE_OVERHEAD_BYTES) : 0;
        return new ChannelGate(channelQueueBytes + spareBytes, budget.newSendAccount());
    }

    /** Releases the messages of the connections that go by a room's count of flushes. */
    public void flush(AtomicInteger roomFlushes) {
        if (manualFlush) {
            roomFlushes.incrementAndGet();
            gameLine.signal();
        }
    }

    /** Passes on the released messages of the games and then the system's, and returns the work done. */
    public int read(long nowNs) {
        int work = gameLine.read(nowNs);
        // A flush during that pass may have released only some of a player's channels, and a tick should leave whole.
        return work + (manualFlush ? gameLine.read(nowNs) : 0) + systemHold.line.read(nowNs);
    }

    /** Returns how soon {@link #read} is needed, or {@link Time#NEVER}. */
    public long nextReadInNs() {
        return Math.min(gameLine.waitNs(), systemHold.line.waitNs());
    }
}
