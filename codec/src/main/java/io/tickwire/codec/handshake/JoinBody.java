package io.tickwire.codec.handshake;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/**
 * The payload of the first Noise message. Unknown flags and further bytes are ignored.
 *
 * <pre>
 * | greeting | RTT in microseconds (u32) | capabilities (u8) | protocol digest (16) | token | payload |
 * | capabilities' fields |
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent") // Carried from codec to handshake, and never compared.
public record JoinBody(
        Greeting greeting,
        int rttMicros,
        Capabilities capabilities,
        byte[] protocolDigest,
        byte[] token,
        byte[] payload) {
    public static final int DIGEST_BYTES = 16;

    private static final int FIXED_BYTES = 45 + Capabilities.MAX_TAIL_BYTES;

    /** Reads a body, or throws {@link BufferUnderflowException}. */
    public static JoinBody decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        Greeting greeting = Greeting.read(in);
        int rttMicros = in.getInt();
        Capabilities offered = Capabilities.read(in);
        byte[] digest = Fields.take(in, DIGEST_BYTES);
        byte[] token = Fields.getBytes(in);
        byte[] payload = Fields.getBytes(in);
        return new JoinBody(greeting, rttMicros, offered.readTail(in), digest, token, payload);
    }

    public byte[] encode() {
        ByteBuffer out = greeting.write(ByteBuffer.allocate(FIXED_BYTES + token.length + payload.length));
        capabilities.write(out.putInt(rttMicros)).put(protocolDigest);
        Fields.putBytes(out, token);
        Fields.putBytes(out, payload);
        return Fields.written(capabilities.writeTail(out));
    }
}
