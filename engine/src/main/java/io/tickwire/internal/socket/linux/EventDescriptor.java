package io.tickwire.internal.socket.linux;

import io.tickwire.internal.socket.linux.Libc.Function;
import java.io.IOException;
import org.agrona.concurrent.UnsafeBuffer;

/** An eventfd that any thread may ring. The lock keeps a ring from writing to a descriptor that has been reused. */
final class EventDescriptor {
    final int descriptor;

    private final Libc ringer = new Libc();
    private final UnsafeBuffer count = Libc.allocate(Long.BYTES);
    private boolean closed;

    EventDescriptor() throws IOException {
        descriptor = ringer.check(ringer.call(Function.EVENTFD, 0, Abi.EFD_NONBLOCK | Abi.EFD_CLOEXEC, 0));
    }

    synchronized void ring() {
        if (!closed) {
            ringer.call(Function.EVENTFD_WRITE, descriptor, 1, 0);
        }
    }

    /** Takes no lock: the woken thread often runs while the ringing one still holds it, and would block again. */
    void silence(Libc sleeper) {
        sleeper.call(Function.EVENTFD_READ, descriptor, count.addressOffset(), 0);
    }

    synchronized void close() {
        if (!closed) {
            closed = true;
            ringer.close(descriptor);
        }
    }
}
