package io.tickwire.internal.events;

import io.tickwire.internal.memory.DirectMemory;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;

/** Where a poller makes a fragmented message whole: one buffer, as large as the largest message that really came. */
public final class WholeMessage {
    private final DirectMemory memory;
    private UnsafeBuffer buffer = new UnsafeBuffer(0, 0);

    public WholeMessage(DirectMemory memory) {
        this.memory = memory;
    }

    UnsafeBuffer bufferFor(int bytes) {
        if (memory.isClosed()) {
            return new UnsafeBuffer(new byte[bytes]);
        }
        if (bytes > buffer.capacity()) {
            int capacity = BitUtil.findNextPositivePowerOfTwo(bytes);
            try {
                buffer = new UnsafeBuffer(memory.allocate(capacity));
            } catch (OutOfMemoryError noDirectMemory) {
                buffer = new UnsafeBuffer(new byte[capacity]);
            }
        }
        return buffer;
    }
}
