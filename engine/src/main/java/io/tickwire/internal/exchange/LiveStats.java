package io.tickwire.internal.exchange;

import io.tickwire.Channel;
import io.tickwire.ConnectionStats;
import io.tickwire.internal.support.EngineClock;
import java.util.concurrent.atomic.AtomicLongArray;

/** A connection's figures: the agent writes them, and any thread reads. */
public final class LiveStats implements ConnectionStats {
    /** The stored figures. */
    public enum Figure {
        RTT_NS,
        JITTER_NS,
        LOSS_PER_MILLION,
        BANDWIDTH_BYTES_PER_SECOND,
        CLOCK_OFFSET_NS,
        CLOCK_SAMPLES,
        DATAGRAMS_SENT,
        DATAGRAMS_RECEIVED,
        DATAGRAMS_LOST,
        BYTES_SENT,
        BYTES_RECEIVED,
        BLOCKS_RESENT,
        BLOCKS_REPEATED,
        MESSAGES_EXPIRED
    }

    private static final int FIGURE_COUNT = Figure.values().length;
    private static final double MILLION = 1e6;

    private final AtomicLongArray figures = new AtomicLongArray(FIGURE_COUNT);
    private final ChannelTable channels;
    private final ChannelGate[] gates;
    private final EngineClock clock;

    LiveStats(ChannelTable channels, ChannelGate[] gates, EngineClock clock) {
        this.channels = channels;
        this.gates = gates;
        this.clock = clock;
        set(Figure.BANDWIDTH_BYTES_PER_SECOND, UNKNOWN);
    }

    @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
    private static int indexOf(Figure figure) {
        return figure.ordinal();
    }

    public void set(Figure figure, long value) {
        figures.lazySet(indexOf(figure), value);
    }

    public void add(Figure figure, long amount) {
        set(figure, get(figure) + amount);
    }

    public void setLossRate(double rate) {
        set(Figure.LOSS_PER_MILLION, Math.round(rate * MILLION));
    }

    private long get(Figure figure) {
        return figures.get(indexOf(figure));
    }

    @Override
    public long rttNs() {
        return get(Figure.RTT_NS);
    }

    @Override
    public long jitterNs() {
        return get(Figure.JITTER_NS);
    }

    @Override
    public double lossRate() {
        return get(Figure.LOSS_PER_MILLION) / MILLION;
    }

    @Override
    public long bandwidthBytesPerSecond() {
        return get(Figure.BANDWIDTH_BYTES_PER_SECOND);
    }

    @Override
    public long clockOffsetNs() {
        return get(Figure.CLOCK_OFFSET_NS);
    }

    @Override
    public boolean hasClockOffset() {
        return get(Figure.CLOCK_SAMPLES) > 0;
    }

    @Override
    public long queuedBytes() {
        long bytes = 0;
        for (ChannelGate gate : gates) {
            bytes += gate.queuedBytes();
        }
        return bytes;
    }

    @Override
    public long queuedBytes(Channel channel) {
        return gates[channels.indexOf(channel)].queuedBytes();
    }

    @Override
    public long queueAgeNs(Channel channel) {
        return gates[channels.indexOf(channel)].ageNs(clock.nowNs());
    }

    @Override
    public long datagramsSent() {
        return get(Figure.DATAGRAMS_SENT);
    }

    @Override
    public long datagramsReceived() {
        return get(Figure.DATAGRAMS_RECEIVED);
    }

    @Override
    public long datagramsLost() {
        return get(Figure.DATAGRAMS_LOST);
    }

    @Override
    public long bytesSent() {
        return get(Figure.BYTES_SENT);
    }

    @Override
    public long bytesReceived() {
        return get(Figure.BYTES_RECEIVED);
    }

    @Override
    public long blocksResent() {
        return get(Figure.BLOCKS_RESENT);
    }

    @Override
    public long blocksRepeated() {
        return get(Figure.BLOCKS_REPEATED);
    }

    @Override
    public long messagesExpired() {
        return get(Figure.MESSAGES_EXPIRED);
    }
}
