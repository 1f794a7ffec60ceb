package io.tickwire.internal.socket.linux;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Datagram.Stamp;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads many datagrams in one call, and cuts apart those that the kernel merged (GRO). */
final class ReceiveBatch {
    private static final int SLOTS = 16;

    /** Holds the largest merged datagram. Slots 64 KiB apart would all start in one cache set, hence the padding. */
    private static final int SLOT_BYTES = (1 << 16) + 192;

    private final LinuxNetwork network;
    private final Libc libc;
    private final KernelClock clock;
    private final Datagram datagram;
    private final AtomicLong merged;
    private final MessageVector messages = new MessageVector(SLOTS);
    private final UnsafeBuffer payloads;

    // From the control messages of the slot in hand; 0 if absent.
    private long wallStampNs;
    private int segmentBytes;

    ReceiveBatch(LinuxNetwork network, Libc libc, AtomicLong merged) {
        this.network = network;
        payloads = new UnsafeBuffer(network.memory.allocate(SLOTS * SLOT_BYTES));
        this.libc = libc;
        this.merged = merged;
        clock = new KernelClock(libc);
        datagram = network.datagram;
        for (int slot = 0; slot < SLOTS; slot++) {
            messages.payload(slot, payloads.addressOffset() + (long) slot * SLOT_BYTES, SLOT_BYTES);
            reset(slot);
        }
    }

    int clockJumps() {
        return clock.jumps();
    }

    /** May exceed the limit: a slot can hold many merged datagrams, and all that was read must be delivered. */
    int read(LinuxSocket socket, int limit) {
        int count = 0;
        while (count < limit && socket.open) {
            int wanted = Math.min(SLOTS, Math.max(1, (limit - count) / socket.datagramsPerSlot));
            int filled = libc.receive(socket.descriptor, messages.memory, wanted);
            socket.checkPendingError();
            if (filled > 0) {
                network.readSucceeded();
                count += deliverAll(socket, filled);
            } else if (filled != -Abi.EAGAIN && filled != -Abi.EINTR) {
                socket.onError(filled);
            }
            if (filled <= 0 || (filled < wanted && libc.batchCallsWork())) {
                socket.empty = true;
                socket.clockJumps = clock.jumps();
                break;
            }
        }
        return count;
    }

    private int deliverAll(LinuxSocket socket, int filled) {
        long nowNs = clock.read();
        int count = 0;
        try {
            for (int slot = 0; slot < filled && socket.open; slot++) {
                count += deliver(socket, slot, nowNs);
            }
        } finally {
            for (int slot = 0; slot < filled; slot++) {
                reset(slot);
            }
        }
        socket.datagramsPerSlot = Math.max(1, count / filled);
        return count;
    }

    private int deliver(LinuxSocket socket, int slot, long nowNs) {
        SocketAddresses.read(messages.memory, messages.name(slot), datagram.route.remote);
        datagram.route.socket(socket);
        readControl(socket, slot);
        boolean stamped = wallStampNs != 0 && socket.clockJumps == clock.jumps();
        long arrivalNs = stamped ? nowNs - Math.max(0, nowNs - clock.toNanoTime(wallStampNs)) : nowNs;
        Stamp stamp = !stamped ? Stamp.READ : wallStampNs == socket.lastWallStampNs ? Stamp.MERGED : Stamp.KERNEL;
        socket.lastWallStampNs = wallStampNs;

        int total = messages.receivedLength(slot);
        int step = segmentBytes > 0 ? segmentBytes : total;
        int count = 0;
        int offset = 0;
        do {
            datagram.buffer.wrap(payloads, slot * SLOT_BYTES + offset, Math.min(step, total - offset));
            datagram.arrivalNs = arrivalNs;
            datagram.stamp = count == 0 ? stamp : Stamp.MERGED;
            datagram.afterEmptySocket = socket.empty;
            socket.empty = false;
            socket.receiver.onDatagram(datagram);
            count++;
            offset += step;
        } while (offset < total && socket.open);
        if (count > 1) {
            merged.addAndGet(count);
        }
        return count;
    }

    private void readControl(LinuxSocket socket, int slot) {
        UnsafeBuffer memory = messages.memory;
        Address local = datagram.route.local;
        local.set(socket.specificAddress);
        wallStampNs = 0;
        segmentBytes = 0;
        int offset = messages.control(slot);
        int end = offset + messages.controlLength(slot);
        while (end - offset >= Abi.CMSG_BYTES) {
            int level = memory.getInt(offset + Abi.CMSG_LEVEL);
            int type = memory.getInt(offset + Abi.CMSG_TYPE);
            int data = offset + Abi.CMSG_BYTES;
            if (level == Abi.SOL_SOCKET && type == Abi.SO_TIMESTAMPNS) {
                wallStampNs = KernelClock.timespecNs(memory, data);
            } else if (level == Abi.SOL_SOCKET && type == Abi.SO_RXQ_OVFL) {
                int drops = memory.getInt(data);
                if (drops - socket.drops > 0) {
                    network.errors.overflowed(drops - socket.drops);
                    socket.drops = drops;
                }
            } else if (level == Abi.SOL_UDP && type == Abi.UDP_GRO) {
                segmentBytes = memory.getInt(data);
            } else if (level == Abi.SOL_IP && type == Abi.IP_PKTINFO) {
                local.setIpv4(memory.getInt(data + Abi.PKTINFO_LOCAL, BIG_ENDIAN), socket.port);
            } else if (level == Abi.SOL_IPV6 && type == Abi.IPV6_PKTINFO) {
                readIpv6Destination(data, socket.port, local);
            }
            offset += Abi.alignControl(Math.max(Abi.CMSG_BYTES, (int) memory.getLong(offset + Abi.CMSG_LENGTH)));
        }
    }

    /** Skips a group, which cannot be a reply's source, and IPv4, whose own control message handles broadcasts. */
    private void readIpv6Destination(int data, int port, Address local) {
        long high = messages.memory.getLong(data + Abi.PKTINFO6_ADDRESS, BIG_ENDIAN);
        boolean multicast = high >>> 56 == 0xFF;
        if (!multicast && !datagram.route.remote.isIpv4()) {
            int scopeId = messages.memory.getInt(data + Abi.PKTINFO6_INTERFACE); // Kept only for a link-local address.
            SocketAddresses.readIpv6(messages.memory, data + Abi.PKTINFO6_ADDRESS, port, scopeId, local);
        }
    }

    /** The kernel overwrites the lengths with what it used. */
    private void reset(int slot) {
        messages.nameLength(slot, Abi.SIN6_BYTES);
        messages.controlLength(slot, MessageVector.CONTROL_BYTES);
    }
}
