package io.tickwire.internal.socket.linux;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.host.SocketErrors;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Collects one socket's datagrams for one system call. Consecutive datagrams of one size on one route form a run, which
 * crosses the network stack as one packet and is cut at its end (GSO); the last of a run may be shorter.
 *
 * <p>A batched send has returned before it can fail, so its sender would take a failure for loss on the path. Therefore
 * what a full socket refuses is kept for the next flush, and after an error a destination gets its datagrams one by one
 * until one succeeds.
 */
final class SendBatch {
    private static final int MAX_RUNS = 64;
    private static final int PAYLOAD_BYTES = 1 << 18;

    /** The least {@code UDP_MAX_SEGMENTS} of any kernel. */
    private static final int MAX_SEGMENTS = 64;

    /** A run must fit one IPv4 datagram. */
    private static final int MAX_RUN_BYTES = 65_507;

    private static final int FAILURE_SLOTS = 1 << 10;

    private final Libc libc;
    private final SocketErrors errors;
    private final Counters counters;
    private final MessageVector messages = new MessageVector(MAX_RUNS);
    private final UnsafeBuffer payloads;
    private final Run[] runs = new Run[MAX_RUNS];

    /**
     * Marks the destinations whose last send failed, by hash. A collision only makes another peer's datagram go
     * unbatched.
     */
    private final boolean[] failedRecently = new boolean[FAILURE_SLOTS];

    private final SegmentLimits limits = new SegmentLimits();

    private @Nullable LinuxSocket owner;
    private int firstUnsent;
    private int runCount;
    private int usedBytes;
    private boolean blocked;

    SendBatch(Libc libc, SocketErrors errors, Counters counters, DirectMemory memory) {
        payloads = new UnsafeBuffer(memory.allocate(PAYLOAD_BYTES));
        this.libc = libc;
        this.errors = errors;
        this.counters = counters;
        Arrays.setAll(runs, unused -> new Run());
    }

    boolean add(LinuxSocket socket, Route route, UnsafeBuffer buffer, int offset, int length) {
        if (length > MAX_RUN_BYTES) {
            errors.sendFailed(libc.failure(-Abi.EMSGSIZE));
            return false;
        }
        boolean mustFlip = socket.fragments.isWrongFor(route, length);
        if (!socket.equals(owner)) {
            finish();
            owner = socket;
        } else if (blocked || mustFlip || runCount == MAX_RUNS || usedBytes + length > PAYLOAD_BYTES) {
            flush();
        }
        if (blocked) {
            errors.sendBufferFull();
            return false;
        }
        if (mustFlip) {
            socket.fragments.flip();
        }
        payloads.putBytes(usedBytes, buffer, offset, length);
        if (runCount == 0 || !socket.segments || !runs[runCount - 1].extend(route, length, limits)) {
            runs[runCount++].start(route, usedBytes, length);
        }
        usedBytes += length;

        int slot = failureSlot(route.remote);
        if (failedRecently[slot]) {
            failedRecently[slot] = false;
            flush();
            return !failedRecently[slot];
        }
        return true;
    }

    /** Returns the descriptor that must become writable before the batch can leave, or -1. */
    int blockedDescriptor() {
        return blocked && owner != null ? owner.descriptor : -1;
    }

    void flush() {
        if (runCount == 0 || owner == null) {
            return;
        }
        describeUnsent(owner);
        blocked = false;
        while (firstUnsent < runCount && !blocked) {
            int result = libc.send(owner.descriptor, messages.address(firstUnsent), runCount - firstUnsent);
            boolean mayBeDisconnected = owner.checkPendingError();
            if (result > 0) { // If that is not all, the next call gives the error.
                countSent(result);
            } else if (result == -Abi.EAGAIN) {
                blocked = true;
            } else if (result != -Abi.EINTR) {
                recover(owner, result);
                mayBeDisconnected = true;
            }
            if (mayBeDisconnected) {
                describeUnsent(owner); // A disconnected socket needs the peer's address on each datagram.
            }
        }
        if (!blocked) {
            clear();
        }
    }

    /** Empties the batch if it holds a socket's datagrams, before that socket closes. */
    void release(LinuxSocket socket) {
        if (socket.equals(owner)) {
            finish();
            owner = null;
        }
    }

    /** Sends what can be sent now, and drops the rest. */
    private void finish() {
        flush();
        for (int i = firstUnsent; i < runCount; i++) {
            for (int segment = 0; segment < runs[i].segments; segment++) {
                errors.sendBufferFull();
            }
        }
        clear();
    }

    private void clear() {
        firstUnsent = 0;
        runCount = 0;
        usedBytes = 0;
        blocked = false;
    }

    private void countSent(int count) {
        for (int end = firstUnsent + count; firstUnsent < end; firstUnsent++) {
            if (runs[firstUnsent].segments > 1) {
                counters.get(Count.SOCKET_GSO_DATAGRAMS).addAndGet(runs[firstUnsent].segments);
            }
        }
    }

    /** Tries a failed run datagram by datagram. If they pass alone, it was segmentation that the kernel refused. */
    private void recover(LinuxSocket socket, int failure) {
        int index = firstUnsent++;
        Run run = runs[index];
        if (run.segments == 1) {
            fail(socket, run, failure);
            return;
        }
        boolean anyFailed = false;
        while (run.totalBytes > 0) {
            int length = Math.min(run.segmentBytes, run.totalBytes);
            describe(socket, index, length);
            int result = libc.send(socket.descriptor, messages.address(index), 1);
            socket.checkPendingError();
            if (result < 0) {
                anyFailed = true;
                fail(socket, run, result);
            }
            run.offset += length;
            run.totalBytes -= length;
        }
        // EIO: the device cannot offload checksums. The others: a segment exceeds the path's MTU, so smaller may do.
        if (!anyFailed && (failure == -Abi.EIO || failure == -Abi.EINVAL || failure == -Abi.EMSGSIZE)) {
            limits.limit(run.remote, failure == -Abi.EIO ? 0 : run.segmentBytes - 1);
            counters.increment(Count.SOCKET_GSO_REFUSALS);
        }
    }

    private void fail(LinuxSocket socket, Run run, int result) {
        if (result == -Abi.EMSGSIZE || result == -Abi.ECONNREFUSED) {
            socket.onError(result); // Neither says that the next datagram will fail.
            return;
        }
        failedRecently[failureSlot(run.remote)] = true;
        if (result == -Abi.EAGAIN || result == -Abi.ENOBUFS) {
            errors.sendBufferFull();
        } else {
            errors.sendFailed(libc.failure(result));
            socket.disconnect();
        }
    }

    private void describeUnsent(LinuxSocket socket) {
        for (int i = firstUnsent; i < runCount; i++) {
            describe(socket, i, runs[i].totalBytes);
        }
    }

    /** Writes the header for the first {@code length} bytes of a run. */
    private void describe(LinuxSocket socket, int index, int length) {
        Run run = runs[index];
        UnsafeBuffer memory = messages.memory;
        messages.payload(index, payloads.addressOffset() + run.offset, length);
        boolean named = !socket.isConnectedTo(run.remote);
        messages.nameLength(
                index, named ? SocketAddresses.write(memory, messages.name(index), run.remote, socket.ipv6) : 0);
        messages.controlLength(index, 0);
        if (length > run.segmentBytes) {
            int data = messages.addControl(index, Abi.SOL_UDP, Abi.UDP_SEGMENT, Short.BYTES);
            memory.putShort(data, (short) run.segmentBytes);
        }
        if (!socket.choosesSource || run.local.port() == 0 || run.local.isIpv4() != run.remote.isIpv4()) {
            return;
        }
        if (run.local.isIpv4()) {
            int data = messages.addControl(index, Abi.SOL_IP, Abi.IP_PKTINFO, Abi.PKTINFO_BYTES);
            memory.putInt(data + Abi.PKTINFO_LOCAL, (int) run.local.low(), BIG_ENDIAN);
        } else {
            int data = messages.addControl(index, Abi.SOL_IPV6, Abi.IPV6_PKTINFO, Abi.PKTINFO6_BYTES);
            SocketAddresses.writeIpv6(memory, data + Abi.PKTINFO6_ADDRESS, run.local);
            memory.putInt(data + Abi.PKTINFO6_INTERFACE, run.local.scopeId());
        }
    }

    private static int failureSlot(Address remote) {
        return remote.hashCode() & (FAILURE_SLOTS - 1);
    }

    private static final class Run {
        final Address remote = new Address();
        final Address local = new Address();
        int offset;
        int totalBytes;
        int segmentBytes;
        int segments;

        void start(Route route, int offset, int length) {
            remote.set(route.remote);
            local.set(route.local);
            this.offset = offset;
            totalBytes = length;
            segmentBytes = length;
            segments = 1;
        }

        boolean extend(Route route, int length, SegmentLimits limits) {
            boolean fits = length > 0
                    && length <= segmentBytes
                    && totalBytes == segments * segmentBytes
                    && segments < MAX_SEGMENTS
                    && totalBytes + length <= MAX_RUN_BYTES
                    && remote.equals(route.remote)
                    && local.equals(route.local)
                    && limits.allows(remote, segmentBytes);
            if (fits) {
                totalBytes += length;
                segments++;
            }
            return fits;
        }
    }
}
