package io.tickwire.codec.handshake;

import java.nio.ByteBuffer;

/**
 * What each end says of itself.
 *
 * <pre>
 * | connection id (u32) | max message bytes (u32) | window blocks (u32) | idle timeout ns (u64) |
 * </pre>
 */
public record Greeting(int connectionId, int maxMessageBytes, int windowBlocks, long idleTimeoutNs) {
    static Greeting read(ByteBuffer in) {
        return new Greeting(in.getInt(), in.getInt(), in.getInt(), in.getLong());
    }

    ByteBuffer write(ByteBuffer out) {
        return out.putInt(connectionId)
                .putInt(maxMessageBytes)
                .putInt(windowBlocks)
                .putLong(idleTimeoutNs);
    }
}
