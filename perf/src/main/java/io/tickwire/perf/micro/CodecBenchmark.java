package io.tickwire.perf.micro;

import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.codec.session.SessionHeader;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Writes and reads a player's usual datagram: a header, an ACK, and a block of four small messages. */
@State(Scope.Thread)
public class CodecBenchmark {
    private static final int MESSAGES = 4;
    private static final int MESSAGE_BYTES = 24;

    private final UnsafeBuffer datagram = new UnsafeBuffer(ByteBuffer.allocateDirect(1200));
    private final UnsafeBuffer message = new UnsafeBuffer(ByteBuffer.allocateDirect(MESSAGE_BYTES));
    private long counter;
    private final int end = encode();

    @Benchmark
    public final int encode() {
        counter++;
        SessionHeader.write(datagram, 0, 7, counter);
        AckFrame.putWord(datagram, SessionHeader.BYTES, 0, -1);
        int position = AckFrame.write(datagram, SessionHeader.BYTES, counter, counter, 0, 1);
        int payloadBytes = MESSAGES * (PackedMessages.prefixBytes(MESSAGE_BYTES) + MESSAGE_BYTES);
        int flags = DataFrame.WHOLE | DataFrame.PACKED;
        position = DataFrame.writeHeader(datagram, position, Frames.BLOCK, flags, 0, payloadBytes, counter, counter);
        for (int i = 0; i < MESSAGES; i++) {
            position = PackedMessages.writePrefix(datagram, position, MESSAGE_BYTES);
            datagram.putBytes(position, message, 0, MESSAGE_BYTES);
            position += MESSAGE_BYTES;
        }
        return position;
    }

    @Benchmark
    public long checkAndDecode() {
        int block = SessionHeader.BYTES + Frames.length(datagram, SessionHeader.BYTES, end);
        if (!Frames.areWellFormed(datagram, SessionHeader.BYTES, end)
                || !PackedMessages.areWellFormed(
                        datagram, DataFrame.payloadOffset(datagram, block), end, MESSAGE_BYTES)) {
            throw new IllegalStateException("malformed");
        }
        return SessionHeader.connectionId(datagram)
                + SessionHeader.counter(datagram, counter)
                + AckFrame.nextBlock(datagram, SessionHeader.BYTES, counter)
                + AckFrame.largestCounter(datagram, SessionHeader.BYTES, counter)
                + DataFrame.sequence(datagram, block, counter)
                + DataFrame.channelSequence(datagram, block, counter);
    }
}
