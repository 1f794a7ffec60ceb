package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Abi.ENOSYS;
import static io.tickwire.internal.socket.Abi.MMSG_LENGTH;

import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Locale;
import org.agrona.BufferUtil;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;

/** Calls the C library for one thread at a time. As in the kernel, a failure is returned as minus its errno. */
class Libc {
    private static final int LONGEST_ERROR_TEXT = 200;
    private static final int CACHE_LINE_BYTES = 64;

    enum Function {
        SOCKET,
        BIND,
        CLOSE,
        GETSOCKNAME,
        GETSOCKOPT,
        SETSOCKOPT,
        RECVMSG,
        RECVMMSG,
        SENDMSG,
        SENDMMSG,
        EPOLL_CREATE1,
        EPOLL_CTL,
        EPOLL_WAIT,
        PPOLL,
        EVENTFD,
        EVENTFD_READ,
        EVENTFD_WRITE,
        CLOCK_GETTIME,
        STRERROR
    }

    private static final Object[] ADDRESSES = Arrays.stream(Function.values())
            .map(function -> Foreign.function(function.name().toLowerCase(Locale.ROOT)))
            .toArray();

    private final ByteBuffer errno = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
    private final Object errnoSegment = Foreign.segment(errno);
    private final Int2ObjectHashMap<IOException> failures = new Int2ObjectHashMap<>();
    private boolean batchCallsWork = true;

    /** Returns zeroed memory for structures. The collector frees it, so it cannot be used after it is freed. */
    static UnsafeBuffer allocate(int bytes) {
        return new UnsafeBuffer(BufferUtil.allocateDirectAligned(bytes, CACHE_LINE_BYTES));
    }

    /** Calls a function that returns an int, or a size that fits one. Tests override this to plant faults. */
    int call(Function function, long a, long b, long c, long d, long e) {
        int result = (int) invoke(function, a, b, c, d, e);
        return result < 0 ? -errno.getInt(0) : result;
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
        int result = batchCallsWork ? call(function, descriptor, headers, count) : -ENOSYS;
        batchCallsWork = result != -ENOSYS;
        return result;
    }

    private String describe(int error) {
        UnsafeBuffer text = new UnsafeBuffer(invoke(Function.STRERROR, error, 0, 0, 0, 0), LONGEST_ERROR_TEXT);
        int length = 0;
        while (length < LONGEST_ERROR_TEXT && text.getByte(length) != 0) {
            length++;
        }
        return text.getStringWithoutLengthUtf8(0, length);
    }

    @SuppressWarnings("EnumOrdinal") // The table is built from values().
    private long invoke(Function function, long a, long b, long c, long d, long e) {
        return Foreign.call(ADDRESSES[function.ordinal()], errnoSegment, a, b, c, d, e);
    }
}
