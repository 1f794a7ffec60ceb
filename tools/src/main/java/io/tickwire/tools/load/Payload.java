package io.tickwire.tools.load;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.Message;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Makes messages whose every byte follows from the client, the flow and the sequence number, so that an answer can be
 * checked without keeping what was sent.
 *
 * <pre>
 * 0                          3           4                8   byte offset, big-endian
 * | size of the answer (u24) | flow (u8) | sequence (u32) | filler |
 * </pre>
 */
final class Payload {
    static final int HEADER_BYTES = 8;
    static final int MAX_FLOWS = 256;

    private static final int FLOW_OFFSET = 3;
    private static final int SEQUENCE_OFFSET = 4;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final int flowIndex;
    private final Flow flow;
    private final UnsafeBuffer bytes;

    Payload(int flowIndex, Flow flow) {
        this.flowIndex = flowIndex;
        this.flow = flow;
        bytes = new UnsafeBuffer(new byte[BitUtil.align(flow.upBytes(), Long.BYTES)]);
    }

    static int flowIndexOf(Message message) {
        return message.buffer().getByte(message.offset() + FLOW_OFFSET) & 0xFF;
    }

    static int sequenceOf(Message message) {
        return message.buffer().getInt(message.offset() + SEQUENCE_OFFSET, BIG_ENDIAN);
    }

    /** Returns a buffer that holds the message until the next call. */
    DirectBuffer make(int client, long sequence) {
        bytes.putInt(0, flow.downBytes() << 8 | flowIndex, BIG_ENDIAN);
        bytes.putInt(SEQUENCE_OFFSET, (int) sequence, BIG_ENDIAN);
        long filler = (sequence << 24 | (long) client << 8 | flowIndex) + 1;
        for (int at = HEADER_BYTES; at < bytes.capacity(); at += Long.BYTES) {
            filler = (filler ^ filler >>> 29) * GOLDEN_RATIO;
            bytes.putLong(at, filler);
        }
        return bytes;
    }

    /** Tells whether an answer is the message, repeated or cut to the size asked for. */
    boolean matches(int client, long sequence, Message answer) {
        make(client, sequence);
        boolean same = answer.length() == flow.downBytes();
        for (int at = 0; same && at < answer.length(); at += flow.upBytes()) {
            same = startsWith(answer.buffer(), answer.offset() + at, Math.min(flow.upBytes(), answer.length() - at));
        }
        return same;
    }

    private boolean startsWith(DirectBuffer prefix, int offset, int length) {
        long difference = 0;
        int at = 0;
        for (; at + Long.BYTES <= length; at += Long.BYTES) {
            difference |= prefix.getLong(offset + at) ^ bytes.getLong(at);
        }
        for (; at < length; at++) {
            difference |= prefix.getByte(offset + at) ^ bytes.getByte(at);
        }
        return difference == 0;
    }
}
