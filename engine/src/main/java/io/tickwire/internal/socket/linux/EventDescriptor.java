package io.tickwire.internal.socket.linux;

import io.tickwire.internal.socket.linux.Libc.Function;
import java.io.IOException;
import org.agrona.concurrent.UnsafeBuffer;

/** An eventfd that any thread may signal. The lock keeps a late signal from writing to a reused descriptor. */
final class EventDescriptor {
    final int descriptor;

    private final Libc libc = new Libc();
    private final UnsafeBuffer count = Libc.allocate(Long.BYTES);
    private boolean closed;

    EventDescriptor() throws IOException {
        descriptor = libc.check(libc.call(Function.EVENTFD, 0, Abi.EFD_NONBLOCK | Abi.EFD_CLOEXEC, 0));
    }

    synchronized void signal() {
        if (!closed) {
            libc.call(Function.EVENTFD_WRITE, descriptor, 1, 0);
        }
    }

    /**
     * Resets the eventfd. The woken thread often runs while the signalling one still holds the lock, so this does
     * without.
     */
    void reset(Libc sleeper) {
        sleeper.call(Function.EVENTFD_READ, descriptor, count.addressOffset(), 0);
    }

    synchronized void close() {
        if (!closed) {
            closed = true;
            libc.close(descriptor);
        }
    }
}
