package io.tickwire.internal.nativewire.repair;

import io.tickwire.codec.session.ParityFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.parity.ParityEncoder;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/**
 * Sends parity right behind a tick's datagrams. A tick may earn only part of a frame, which then waits for the next
 * tick, or goes on a timer if none comes.
 */
public final class ParityWriter implements FrameSource {
    /** A stream without ticks is treated as ticks of this many datagrams. */
    private static final int MAX_TICK_DATAGRAMS = 8;
    /** A window that is shorter than this would not hold one tick of a paced message. */
    private static final long MIN_WINDOW_NS = 25 * Time.MILLISECOND_NS;

    private final RepairPolicy policy;
    private final SendChannels outgoing;
    private final MemoryBudget budget;
    private final LiveStats stats;
    /** Made at the first loss, so that a clean link pays nothing for it. */
    private @Nullable ParityEncoder encoder;

    private int tickDatagrams;
    private boolean tickIsUnreliable;
    private long lastTickNs;
    private long tickGapNs;
    private double owed;
    private double streamOwed;
    private long dueNs = Time.NEVER;

    public ParityWriter(RepairPolicy policy, SendChannels outgoing, MemoryBudget budget, LiveStats stats) {
        this.policy = policy;
        this.outgoing = outgoing;
        this.budget = budget;
        this.stats = stats;
    }

    /** Returns when the next frame wants a datagram. The pacer decides whether it gets one. */
    public long frameDueNs() {
        return dueNs;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        ParityEncoder symbols = encoder;
        if (nowNs < dueNs || !out.dataAllowed || symbols == null) {
            return;
        }
        symbols.forget(nowNs - windowNs(out.path()), out.counter());
        int frameBytes = symbols.frameBytes();
        if (!out.isEmpty() && !out.hasRoom(frameBytes)) {
            out.dataAllowed = false; // It needs the next datagram to itself, ahead of further data.
            return;
        }
        if (symbols.isEmpty() || !policy.pay(frameBytes, out.path(), nowNs)) {
            owed = 0;
        } else if (out.makeRoom(frameBytes)) {
            writeFrame(out, symbols);
            owed = Math.max(0, owed - 1);
        }
        dueNs = owed >= 1 ? nowNs : Time.NEVER;
    }

    /**
     * Adds parity for the earlier ticks to a tick's datagram, and has the next ticks' cover this one. It does neither,
     * and returns false, unless that is cheaper than so many copies of the tick's blocks.
     */
    boolean replaceCopies(DatagramBuilder out, int copies, int copyBytes, long gapNs, long nowNs) {
        double count = copies < 2 || out.covered ? copies : policy.streamParityCount(out.path(), gapNs);
        double mostBytes = copies * copyBytes / count;
        if (count >= copies || ParityFrame.HEADER_BYTES + out.dataBytes > mostBytes) {
            return false;
        }
        ParityEncoder symbols = encoder();
        symbols.forget(nowNs - windowNs(out.path()) - gapNs, out.counter());
        int frames = (int) (streamOwed + count);
        int bytes = frames * symbols.frameBytes();
        if (symbols.frameBytes() > mostBytes || !out.hasRoom(bytes) || !policy.pay(bytes, out.path(), nowNs)) {
            return false;
        }
        streamOwed += count - frames;
        for (int i = 0; i < frames && !symbols.isEmpty(); i++) {
            writeFrame(out, symbols);
        }
        out.coveredByNextTick = true;
        return true;
    }

    private void writeFrame(DatagramBuilder out, ParityEncoder symbols) {
        out.addData(symbols.write(out.buffer, out.position, out.counter(), out.sum));
        out.hasGameData = true;
        stats.count(Count.PARITY_SENT);
    }

    /** Keeps the symbol of a datagram that is complete, and plans parity if it ends a tick. */
    @Override
    public void fill(DatagramBuilder out, long nowNs) {
        if ((out.covered || out.coveredByNextTick) && encoder().add(out.buffer, out.position, out.counter(), nowNs)) {
            out.headerFlags |= SessionHeader.COVERED;
            tickDatagrams += out.covered ? 1 : 0;
            tickIsUnreliable |= out.hasUnreliableFragment;
        }
        if (tickDatagrams > 0 && (tickDatagrams == MAX_TICK_DATAGRAMS || outgoing.peek(nowNs, false) == null)) {
            endTick(out.path(), nowNs);
        }
    }

    private void endTick(NetworkPath path, long nowNs) {
        owed += policy.parityCount(tickDatagrams, tickIsUnreliable, path, nowNs);
        tickDatagrams = 0;
        tickIsUnreliable = false;
        long windowNs = windowNs(path);
        tickGapNs += (Math.min(nowNs - lastTickNs, 2 * windowNs) - tickGapNs) / 4;
        lastTickNs = nowNs;
        long waitNs = tickGapNs + tickGapNs / 2;
        dueNs = owed >= 1 || waitNs >= windowNs ? nowNs : nowNs + waitNs;
    }

    /** After a round trip, a resend does the repair. */
    private static long windowNs(NetworkPath path) {
        return Math.max(MIN_WINDOW_NS, path.rtt.smoothedNs());
    }

    private ParityEncoder encoder() {
        if (encoder == null) {
            encoder = new ParityEncoder(budget.newSendAccount());
        }
        return encoder;
    }

    public boolean holdsMemory() {
        return encoder != null && !encoder.isEmpty();
    }

    /** Lets go of the symbols that were sent before a time. */
    public void forget(long beforeNs) {
        if (encoder != null) {
            encoder.forget(beforeNs, ParityFrame.REACH);
        }
    }
}
