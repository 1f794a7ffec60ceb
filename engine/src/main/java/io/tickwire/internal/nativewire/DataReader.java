package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.DropFrame;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.codec.session.RepeatFrame;
import io.tickwire.internal.channel.ReceiveChannel;
import io.tickwire.internal.channel.ReceiveChannels;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.reliability.ReceiveWindow;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Checks each data frame against the windows and the memory, and hands it to its channel. */
final class DataReader {
    /** What became of a frame. A datagram is acknowledged only if all of its frames were taken. */
    enum Outcome {
        TAKEN,
        REFUSED,
        /** Refused for want of room, which the sender must not take for loss. */
        NO_ROOM
    }

    final ReceiveWindow window;
    final ReceiveChannels channels;
    final CreditWriter credit;

    private final MessageSink sink;
    private final Framing framing;
    private final int maxBlockBytes;
    private final Counters counters;
    private final Runnable onUnserved;

    /** Makes a reader; {@code onUnserved} runs when data comes for a channel that nobody reads. */
    DataReader(
            ChannelTable table,
            MessageSink sink,
            MemoryBudget budget,
            Framing framing,
            int maxBlockBytes,
            int windowBlocks,
            int floorBlocks,
            long firstSequence,
            Counters counters,
            Runnable onUnserved) {
        this.sink = sink;
        this.framing = framing;
        this.maxBlockBytes = maxBlockBytes;
        this.counters = counters;
        this.onUnserved = onUnserved;

        window = new ReceiveWindow(firstSequence, windowBlocks);
        channels = new ReceiveChannels(
                table.size(),
                i -> new ReceiveChannel(
                        table.get(i).mode(),
                        i,
                        sink,
                        budget.newReceiveAccount(),
                        framing,
                        windowBlocks,
                        floorBlocks,
                        firstSequence,
                        counters));
        credit = new CreditWriter(channels);
    }

    /** Takes a block. Only one that came {@code directly}, and not from parity, says anything of reordering. */
    Outcome onBlock(Datagram datagram, int offset, boolean directly, RttEstimator rtt, long nowNs) {
        return addBlock(datagram, offset, offset, 0, directly, rtt, nowNs);
    }

    /** Takes a repeat frame, which borrows the header of the block frame at {@code headerOffset}. */
    Outcome onRepeat(Datagram datagram, int offset, int headerOffset, RttEstimator rtt, long nowNs) {
        return addBlock(
                datagram, offset, headerOffset, RepeatFrame.distance(datagram.buffer, offset), true, rtt, nowNs);
    }

    private Outcome addBlock(
            Datagram datagram,
            int offset,
            int headerOffset,
            int distance,
            boolean directly,
            RttEstimator rtt,
            long nowNs) {
        UnsafeBuffer buffer = datagram.buffer;
        long sequence = DataFrame.sequence(buffer, headerOffset, window.next()) - distance;
        if (window.isDuplicate(sequence)) {
            return count(Count.BLOCKS_DUPLICATE, Outcome.TAKEN);
        }
        int index = DataFrame.channel(buffer, headerOffset);
        if (!isValid(buffer, offset, index, true)) {
            return count(Count.DROPPED_INVALID_FRAME, Outcome.REFUSED);
        }
        ReceiveChannel channel = channels.get(index);
        long channelSequence = DataFrame.channelSequence(buffer, headerOffset, channel.expectedSequence()) - distance;
        if (window.isBeyondWindow(sequence) || !channel.isInWindow(channelSequence)) {
            return count(Count.DROPPED_BEYOND_WINDOW, Outcome.NO_ROOM);
        }
        Block block =
                channel.takeReliable(channelSequence, isWhole(buffer, offset), DataFrame.payloadBytes(buffer, offset));
        if (block == null) {

            return count(Count.DROPPED_NO_MEMORY, Outcome.NO_ROOM);
        }
        copy(datagram, offset, index, block);
        block.channelSequence = channelSequence;
        window.onArrival(sequence, directly && (DataFrame.flags(buffer, offset) & DataFrame.COPY) == 0, rtt, nowNs);
        channel.addReliable(block);
        credit.renew(index, nowNs);
        return Outcome.TAKEN;
    }

    /** Unreliable data that is dropped still counts as taken, unless an ACK would make its receipt untrue. */
    Outcome onUnreliable(Datagram datagram, int offset, long counter) {
        boolean wantsReceipt = (DataFrame.flags(datagram.buffer, offset) & DataFrame.WANTS_RECEIPT) != 0;
        Outcome outcome = addUnreliable(datagram, offset, counter);
        return wantsReceipt ? outcome : Outcome.TAKEN;
    }

    private Outcome addUnreliable(Datagram datagram, int offset, long counter) {
        UnsafeBuffer buffer = datagram.buffer;
        int index = DataFrame.channel(buffer, offset);
        if (!isValid(buffer, offset, index, false)) {
            return count(Count.DROPPED_INVALID_FRAME, Outcome.REFUSED);
        }
        ReceiveChannel channel = channels.get(index);
        long fragment = 0;
        if (!isWhole(buffer, offset)) { // Also if it is refused, or its 16 bits would in time be widened wrongly.
            fragment = DataFrame.channelSequence(buffer, offset, channel.expectedSequence());
            channel.keepUpWith(fragment);
            channels.onFragment();
        }
        if (!channel.hasRoom()) {
            return count(Count.DROPPED_BEYOND_WINDOW, Outcome.NO_ROOM);
        }
        Block block = channel.takeUnreliable(isWhole(buffer, offset), DataFrame.payloadBytes(buffer, offset));
        if (block == null) {
            return count(Count.DROPPED_NO_MEMORY, Outcome.NO_ROOM);
        }
        copy(datagram, offset, index, block);
        block.counter = counter;
        block.channelSequence = fragment;
        return channel.addUnreliable(block)
                ? Outcome.TAKEN
                : channel.isWithholding() ? Outcome.NO_ROOM : Outcome.REFUSED;
    }

    private static boolean isWhole(DirectBuffer buffer, int offset) {
        return (DataFrame.flags(buffer, offset) & DataFrame.WHOLE) == DataFrame.WHOLE;
    }

    Outcome onDrop(DirectBuffer buffer, int offset, RttEstimator rtt, long nowNs) {
        int index = DropFrame.channel(buffer, offset);
        if (index >= channels.size() || !channels.get(index).isReliable()) {
            return count(Count.DROPPED_INVALID_FRAME, Outcome.REFUSED);
        }
        ReceiveChannel channel = channels.get(index);
        int count = DropFrame.blockCount(buffer, offset);
        long first = DropFrame.first(buffer, offset, window.next());
        if (first + count <= window.cumulative()) {
            return Outcome.TAKEN; // So old that its channel sequence might be widened into the present.
        }
        long channelSequence = DropFrame.channelSequence(buffer, offset, channel.expectedSequence());
        if (window.isBeyondWindow(first + count - 1) || !channel.isInWindow(channelSequence + count - 1)) {
            return count(Count.DROPPED_BEYOND_WINDOW, Outcome.NO_ROOM);
        }
        for (int i = 0; i < count; i++) {
            if (!window.isDuplicate(first + i)) {
                window.onArrival(first + i, false, rtt, nowNs);
            }
            channel.drop(channelSequence + i);
        }
        credit.renew(index, nowNs);
        return Outcome.TAKEN;
    }

    private boolean isValid(DirectBuffer buffer, int offset, int index, boolean reliable) {
        int flags = DataFrame.flags(buffer, offset);
        int start = DataFrame.payloadOffset(buffer, offset);
        int length = DataFrame.payloadBytes(buffer, offset);
        if (index >= channels.size() || channels.get(index).isReliable() != reliable || length > maxBlockBytes) {
            return false;
        }
        return (flags & DataFrame.PACKED) == 0
                || (isWhole(buffer, offset)
                        && PackedMessages.areWellFormed(buffer, start, start + length, framing.maxMessageBytes()));
    }

    private void copy(Datagram datagram, int offset, int channel, Block block) {
        UnsafeBuffer buffer = datagram.buffer;
        block.channel = channel;
        block.flags = DataFrame.flags(buffer, offset) & (DataFrame.WHOLE | DataFrame.PACKED);
        block.length = DataFrame.payloadBytes(buffer, offset);
        block.bornNs = datagram.arrivalNs;
        block.bytes.putBytes(0, buffer, DataFrame.payloadOffset(buffer, offset), block.length);
        if (!sink.isServed(block.channel) && block.length > 1) {
            onUnserved.run();
        }
    }

    private Outcome count(Count count, Outcome outcome) {
        counters.increment(count);
        return outcome;
    }

    /** Tells whether reliable data is known to have been sent, and has not been delivered. */
    boolean isMissingData() {
        return window.isMissingBlocks() || channels.any(channel -> channel.isReliable() && channel.isWaiting());
    }
}
