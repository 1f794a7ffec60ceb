package io.tickwire.internal.socket.linux;

import static io.tickwire.internal.socket.linux.Abi.ENOSYS;
import static io.tickwire.internal.socket.linux.Abi.MMSG_LENGTH;

import io.tickwire.internal.support.Foreign;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.agrona.BufferUtil;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Calls the C library for one thread at a time. As in the kernel, a failure is returned as minus its errno. */
public class Libc {
    private static final int LONGEST_ERROR_TEXT = 200;
    private static final int CACHE_LINE_BYTES = 64;

    enum Function {
        SOCKET,
        BIND,
        CONNECT,
        CLOSE,
        GETSOCKNAME,
        GETSOCKOPT,
        SETSOCKOPT,
        EPOLL_CREATE1,
        EPOLL_CTL,
        EVENTFD,
        STRERROR,
        // The rest are called in every cycle.
        RECVMSG,
        RECVMMSG,
        SENDMSG,
        SENDMMSG,
        EPOLL_WAIT,
        PPOLL,
        EVENTFD_READ,
        EVENTFD_WRITE,
        CLOCK_GETTIME
    }

    private static final Object[] ADDRESSES = Arrays.stream(Function.values())
            .map(function -> Foreign.function(function.name().toLowerCase(Locale.ROOT)))
            .toArray();

    private static final Object ERRNO_LOCATION = Foreign.function("__errno_location");
    private static final Set<Function> FREQUENT = EnumSet.range(Function.RECVMSG, Function.CLOCK_GETTIME);

    private final UnsafeBuffer threadErrno = new UnsafeBuffer(0, 0);
    private final ByteBuffer errno = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
    private final Object errnoSegment = Foreign.segment(errno);
    private final Int2ObjectHashMap<IOException> failures = new Int2ObjectHashMap<>();
    private boolean batchCallsWork = true;
    private int pendingError;

    /** Returns zeroed memory for structures. The collector frees it, so it cannot be used after it is freed. */
    static UnsafeBuffer allocate(int bytes) {
        return new UnsafeBuffer(BufferUtil.allocateDirectAligned(bytes, CACHE_LINE_BYTES));
    }

    /**
     * Calls a function that returns an int, or a size that fits one. Tests override this to plant faults.
     *
     * <p>Having the JDK capture errno may allocate, so frequent calls read errno afterwards, by when the JVM may have
     * overwritten it. A wrong "try again" is harmless. Any other error is confirmed by repeating the call with capture.
     * That is safe, since a failed call has moved no data; but see {@link #takePendingError}.
     */
    int call(Function function, long a, long b, long c, long d, long e) {
        int firstErrno = 0;
        if (FREQUENT.contains(function)) {
            int result = (int) invoke(function, null, a, b, c, d, e);
            if (result >= 0) {
                return result;
            }
            threadErrno.wrap(Foreign.call(ERRNO_LOCATION, null, 0, 0, 0, 0, 0), Integer.BYTES);
            firstErrno = threadErrno.getInt(0);
            if (firstErrno == Abi.EAGAIN || firstErrno == Abi.EINTR) {
                return -firstErrno;
            }
        }
        int result = (int) invoke(function, errnoSegment, a, b, c, d, e);
        result = result < 0 ? -errno.getInt(0) : result;
        pendingError = result == -firstErrno ? 0 : -firstErrno;
        return result;
    }

    /**
     * Returns the failure that the last send or receive met only at its first attempt, or 0. The kernel holds an ICMP
     * error on a connected socket and reports it once, to whichever call comes next.
     */
    final int takePendingError() {
        int error = pendingError;
        pendingError = 0;
        return error;
    }

    final int call(Function function, long a, long b, long c) {
        return call(function, a, b, c, 0, 0);
    }

    final void close(int descriptor) {
        call(Function.CLOSE, descriptor, 0, 0);
    }

    /** Is {@code recvmmsg}, or {@code recvmsg} once a sandbox has refused that. */
    final int receive(int descriptor, UnsafeBuffer headers, int count) {
        int result = callBatched(Function.RECVMMSG, descriptor, headers.addressOffset(), count);
        if (batchCallsWork) {
            return result;
        }
        int length = call(Function.RECVMSG, descriptor, headers.addressOffset(), 0);
        headers.putInt(MMSG_LENGTH, length);
        return length < 0 ? length : 1;
    }

    /** Is {@code sendmmsg}, or {@code sendmsg} once a sandbox has refused that. */
    final int send(int descriptor, long headers, int count) {
        int result = callBatched(Function.SENDMMSG, descriptor, headers, count);
        if (batchCallsWork) {
            return result;
        }
        int length = call(Function.SENDMSG, descriptor, headers, 0);
        return length < 0 ? length : 1;
    }

    final boolean batchCallsWork() {
        return batchCallsWork;
    }

    final int check(int result) throws IOException {
        if (result < 0) {
            throw new SocketException(describe(-result));
        }
        return result;
    }

    /** Returns an exception for the log. It is made once for each errno, so a lasting fault makes no garbage. */
    final IOException failure(int result) {
        IOException failure = failures.get(result);
        if (failure == null) {
            failure = new SocketException(describe(-result));
            failures.put(result, failure);
        }
        return failure;
    }

    private int callBatched(Function function, int descriptor, long headers, int count) {
        pendingError = 0;
        int result = batchCallsWork ? call(function, descriptor, headers, count) : -ENOSYS;
        batchCallsWork = result != -ENOSYS;
        return result;
    }

    private String describe(int error) {
        UnsafeBuffer text = new UnsafeBuffer(invoke(Function.STRERROR, null, error, 0, 0, 0, 0), LONGEST_ERROR_TEXT);
        int length = 0;
        while (length < LONGEST_ERROR_TEXT && text.getByte(length) != 0) {
            length++;
        }
        return text.getStringWithoutLengthUtf8(0, length);
    }

    @SuppressWarnings("EnumOrdinal") // The table is built from values().
    private static long invoke(Function function, @Nullable Object errno, long a, long b, long c, long d, long e) {
        return Foreign.call(ADDRESSES[function.ordinal()], errno, a, b, c, d, e);
    }
}
