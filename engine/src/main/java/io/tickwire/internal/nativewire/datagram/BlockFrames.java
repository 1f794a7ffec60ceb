package io.tickwire.internal.nativewire.datagram;

import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.RepeatFrame;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.reliability.SendWindow;

/** Copies blocks into a datagram that has room for them. */
public final class BlockFrames {
    private BlockFrames() {}

    /** Writes a block of the send window, and tracks it by its sequence. */
    public static void writeReliable(DatagramBuilder out, Block block, SendWindow window, long nowNs) {
        out.firstBlockOffset = out.firstBlockOffset == 0 ? out.position : out.firstBlockOffset;
        write(out, block, Frames.BLOCK, block.sendCount > 0 ? DataFrame.COPY : 0);
        window.onSent(block, nowNs);
        out.track(block.sequence);
    }

    /** Returns the distance with which a repeat frame can stand for a packed block, or 0 if none can. */
    public static int repeatDistance(DatagramBuilder out, Block block) {
        int first = out.firstBlockOffset;
        if (first == 0
                || block.length > RepeatFrame.MAX_PAYLOAD_BYTES
                || DataFrame.channel(out.buffer, first) != block.channel) {
            return 0;
        }
        long distance = DataFrame.sequence(out.buffer, first, block.sequence) - block.sequence;
        long inChannel = DataFrame.channelSequence(out.buffer, first, block.channelSequence) - block.channelSequence;
        return distance == inChannel && distance > 0 && distance <= RepeatFrame.MAX_DISTANCE ? (int) distance : 0;
    }

    /** Like {@link #writeReliable}, in a repeat frame. */
    public static void writeRepeat(DatagramBuilder out, Block block, int distance, SendWindow window, long nowNs) {
        writePayload(out, block, RepeatFrame.writeHeader(out.buffer, out.position, distance, block.length));
        window.onSent(block, nowNs);
        out.track(block.sequence);
    }

    public static void write(DatagramBuilder out, Block block, int type, int flag) {
        out.hasFragment |= !block.isPacked();
        int payloadOffset = DataFrame.writeHeader(
                out.buffer,
                out.position,
                type,
                block.flags | flag,
                block.channel,
                block.length,
                block.channelSequence,
                block.sequence);
        writePayload(out, block, payloadOffset);
    }

    private static void writePayload(DatagramBuilder out, Block block, int payloadOffset) {
        block.counter = out.counter();
        out.buffer.putBytes(payloadOffset, block.bytes, 0, block.length);
        out.addData(payloadOffset + block.length);
    }
}
