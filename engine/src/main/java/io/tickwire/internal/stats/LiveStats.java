package io.tickwire.internal.stats;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.Connection;
import io.tickwire.ConnectionStats;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.send.ChannelGate;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.support.ChannelCounts;
import io.tickwire.internal.support.ChannelCounts.Kind;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.SlewedClock;
import io.tickwire.internal.support.Time;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * A connection's figures: the agent writes them, and any thread reads. What it counts goes to the endpoint's counters
 * too.
 */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
public final class LiveStats implements ConnectionStats {
    /** The figures that are levels rather than totals. */
    public enum Level {
        RTT_NS,
        JITTER_NS,
        LOSS_PER_MILLION,
        INBOUND_LOSS_PER_MILLION,
        HEARD_NS,
        BANDWIDTH_BYTES_PER_SECOND
    }

    private static final VarHandle FIGURE = MethodHandles.arrayElementVarHandle(long[].class);
    private static final int TOTALS = Count.MESSAGES_EXPIRED.ordinal() + 1;
    private static final int FIGURES = TOTALS + Level.values().length;
    private static final double MILLION = 1e6;

    public final Counters counters;
    public final SlewedClock peerClock;
    private final long[] figures = new long[FIGURES];
    private final ChannelTable channels;
    private final ChannelCounts channelCounts;
    private final long[] deliveredTags;
    private final ChannelGate[] gates;
    private final EngineClock clock;
    private volatile long frozenNs = Time.NEVER;
    private long sampledNs = Time.NEVER;
    private volatile Bottleneck bottleneck = Bottleneck.NONE;

    public LiveStats(Counters counters, ChannelTable channels, ChannelGate[] gates, EngineClock clock) {
        this.counters = counters;
        this.channels = channels;
        channelCounts = new ChannelCounts(channels.size());
        deliveredTags = new long[channels.size()];
        Arrays.fill(deliveredTags, Connection.NO_RECEIPT);
        this.gates = gates;
        this.clock = clock;
        peerClock = new SlewedClock(clock);
        set(Level.BANDWIDTH_BYTES_PER_SECOND, UNKNOWN);
        set(Level.HEARD_NS, Time.NEVER);
    }

    public void set(Level level, long value) {
        FIGURE.setOpaque(figures, TOTALS + level.ordinal(), value);
    }

    public void setLossRate(double rate) {
        set(Level.LOSS_PER_MILLION, Math.round(rate * MILLION));
    }

    public void setInboundLossRate(double rate) {
        set(Level.INBOUND_LOSS_PER_MILLION, Math.round(rate * MILLION));
    }

    /** Takes what holds the game back now, and counts the datagrams that it has just let go. */
    public void setBottleneck(Bottleneck now, int gameDatagrams) {
        if (now != bottleneck) {
            bottleneck = now;
        }
        if (now != Bottleneck.NONE) {
            count(now == Bottleneck.UPLINK ? Count.HELD_BY_UPLINK : Count.HELD_BY_OWN_LINK, gameDatagrams);
        }
    }

    @Override
    public Bottleneck bottleneck() {
        return bottleneck;
    }

    public void count(Count count) {
        count(count, 1);
    }

    public void count(Count count, long amount) {
        counters.get(count).addAndGet(amount);
        if (count.ordinal() < TOTALS && frozenNs == Time.NEVER) {
            FIGURE.setOpaque(figures, count.ordinal(), figures[count.ordinal()] + amount);
        }
    }

    /**
     * Adds to the endpoint's distributions a sample for each whole second since the last, so that a quiet connection
     * weighs as much as a busy one.
     */
    public void sample(long nowNs) {
        if (sampledNs == Time.NEVER) {
            sampledNs = nowNs;
        } else if (nowNs - sampledNs >= Time.SECOND_NS) {
            long seconds = (nowNs - sampledNs) / Time.SECOND_NS;
            sampledNs += seconds * Time.SECOND_NS;
            counters.rtt.recordNsAsSeconds(rttNs(), seconds);
            counters.loss.record(lossRate(), seconds);
            counters.inboundLoss.record(inboundLossRate(), seconds);
        }
    }

    /** Makes the totals final for the close event, though the session may go on answering its peer. */
    public void freeze() {
        frozenNs = clock.nowNs();
        peerClock.endSlew();
    }

    /** Counts a block that leaves for the first time. */
    public void countSent(Block block) {
        count(block.channel, Kind.MESSAGES_SENT, block.messageCount);
        count(
                block.channel,
                Kind.BYTES_SENT,
                block.admittedBytes - (long) block.messageCount * ChannelGate.MESSAGE_OVERHEAD_BYTES);
    }

    /** Counts a block of whole messages, or the fragments of one, which are linked back from the {@code last}. */
    public void countReceived(Block last, Block first) {
        int messages = 1;
        long bytes = first.length;
        if (first.isPacked()) {
            messages = 0;
            for (int at = 0; at < first.length; messages++) {
                int length = PackedMessages.length(first.bytes, at);
                bytes -= PackedMessages.prefixBytes(length);
                at += PackedMessages.prefixBytes(length) + length;
            }
        }
        for (Block block = last; block != first; block = requireNonNull(block.next)) {
            bytes += block.length;
        }
        count(first.channel, Kind.MESSAGES_RECEIVED, messages);
        count(first.channel, Kind.BYTES_RECEIVED, bytes);
    }

    private void count(int channel, Kind kind, long amount) {
        channelCounts.add(channel, kind, amount);
        // Only the endpoint's own protocol has system channels behind it, and UDT's does not.
        if (!channels.isSystem(channel) && channels.isSystem(channels.size() - 1)) {
            counters.channels.add(channel, kind, amount);
        }
    }

    public void setDeliveredTag(int channel, long tag) {
        FIGURE.setOpaque(deliveredTags, channel, tag);
    }

    public long deliveredTag(Channel channel) {
        return (long) FIGURE.getOpaque(deliveredTags, channels.indexOf(channel));
    }

    private long total(Count count) {
        return (long) FIGURE.getOpaque(figures, count.ordinal());
    }

    private long get(Level level) {
        return (long) FIGURE.getOpaque(figures, TOTALS + level.ordinal());
    }

    @Override
    public long rttNs() {
        return get(Level.RTT_NS);
    }

    @Override
    public long jitterNs() {
        return get(Level.JITTER_NS);
    }

    @Override
    public double lossRate() {
        return get(Level.LOSS_PER_MILLION) / MILLION;
    }

    @Override
    public double inboundLossRate() {
        return get(Level.INBOUND_LOSS_PER_MILLION) / MILLION;
    }

    @Override
    public long silenceNs() {
        return Math.max(0, Math.min(clock.nowNs(), frozenNs) - get(Level.HEARD_NS));
    }

    @Override
    public long bandwidthBytesPerSecond() {
        return get(Level.BANDWIDTH_BYTES_PER_SECOND);
    }

    @Override
    public long clockOffsetNs() {
        return peerClock.offsetNs();
    }

    @Override
    public boolean hasClockOffset() {
        return peerClock.isKnown();
    }

    @Override
    public long queuedBytes() {
        return ChannelGate.queuedBytes(gates);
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
    public long messagesSent(Channel channel) {
        return channelCounts.get(channels.indexOf(channel), Kind.MESSAGES_SENT);
    }

    @Override
    public long bytesSent(Channel channel) {
        return channelCounts.get(channels.indexOf(channel), Kind.BYTES_SENT);
    }

    @Override
    public long messagesReceived(Channel channel) {
        return channelCounts.get(channels.indexOf(channel), Kind.MESSAGES_RECEIVED);
    }

    @Override
    public long bytesReceived(Channel channel) {
        return channelCounts.get(channels.indexOf(channel), Kind.BYTES_RECEIVED);
    }

    @Override
    public long datagramsSent() {
        return total(Count.DATAGRAMS_SENT);
    }

    @Override
    public long datagramsReceived() {
        return total(Count.DATAGRAMS_RECEIVED);
    }

    @Override
    public long datagramsLost() {
        return total(Count.DATAGRAMS_LOST);
    }

    @Override
    public long bytesSent() {
        return total(Count.BYTES_SENT);
    }

    @Override
    public long bytesReceived() {
        return total(Count.BYTES_RECEIVED);
    }

    @Override
    public long blocksResent() {
        return total(Count.BLOCKS_RESENT);
    }

    @Override
    public long blocksRepeated() {
        return total(Count.BLOCKS_REPEATED);
    }

    @Override
    public long paritySent() {
        return total(Count.PARITY_SENT);
    }

    @Override
    public long datagramsRecovered() {
        return total(Count.DATAGRAMS_RECOVERED);
    }

    @Override
    public long messagesExpired() {
        return total(Count.MESSAGES_EXPIRED);
    }

    @Override
    public long messagesReplaced() {
        return total(Count.MESSAGES_REPLACED);
    }

    @Override
    public String toString() {
        return StatsText.of(this, channels.protocol().channels());
    }
}
