package io.tickwire.codec.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;

/**
 * The payload of the second Noise message. Further bytes are ignored.
 *
 * <pre>
 * Welcome  | 0 | greeting | capabilities (u8) | run id (u64) | serial (u64) | restart key (16) | capabilities' fields |
 * Refusal  | code (u8), not 0 | text | the server's protocol, if that is what differs |
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // Carried from codec to handshake, and never compared.
public sealed interface AnswerBody {
    int RESTART_KEY_BYTES = 16;

    /** Reads a body, or throws {@link BufferUnderflowException}. */
    static AnswerBody decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        int code = Byte.toUnsignedInt(in.get());
        if (code != 0) {
            return new Refusal(code, Fields.getText(in), Fields.getBytes(in));
        }
        Greeting greeting = Greeting.read(in);
        Capabilities agreed = Capabilities.read(in);
        long runId = in.getLong();
        long serial = in.getLong();
        byte[] restartKey = Fields.take(in, RESTART_KEY_BYTES);
        return new Welcome(greeting, agreed.readTail(in), runId, serial, restartKey);
    }

    byte[] encode();

    /** The client is in. The last three fields let it check a later report of a restart. */
    record Welcome(Greeting greeting, Capabilities capabilities, long runId, long serial, byte[] restartKey)
            implements AnswerBody {
        private static final int BYTES = 54 + Capabilities.MAX_TAIL_BYTES;

        @Override
        public byte[] encode() {
            ByteBuffer out = greeting.write(ByteBuffer.allocate(BYTES).put((byte) 0));
            capabilities.write(out).putLong(runId).putLong(serial).put(restartKey);
            return Fields.written(capabilities.writeTail(out));
        }
    }

    /** The client is turned away. Text and protocol are cut, the text between characters, to fit a datagram. */
    record Refusal(int code, String text, byte[] protocol) implements AnswerBody {
        private static final int MAX_VARIABLE_BYTES = 1024;

        @Override
        public byte[] encode() {
            ByteBuffer fitted = ByteBuffer.allocate(MAX_VARIABLE_BYTES);
            UTF_8.newEncoder().onMalformedInput(CodingErrorAction.REPLACE).encode(CharBuffer.wrap(text), fitted, true);
            ByteBuffer out = ByteBuffer.allocate(MAX_VARIABLE_BYTES + 5).put((byte) code);
            Fields.putBytes(out, Fields.written(fitted));
            Fields.putBytes(out, Arrays.copyOf(protocol, Math.min(protocol.length, fitted.remaining())));
            return Fields.written(out);
        }
    }
}
