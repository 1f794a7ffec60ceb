package io.tickwire.internal.socket.linux;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.socket.linux.Libc.Function;
import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * What the kernel really does with control messages. A sandbox such as gVisor accepts options that it then ignores, so
 * each is tried on a datagram that a loopback socket sends to itself. Without loopback, the options are believed.
 *
 * @param choosesSource whether a datagram tells its destination, and a reply can name its source
 * @param segments whether a run is cut into datagrams (GSO)
 */
public record KernelFeatures(boolean choosesSource, boolean segments) {
    private static final KernelFeatures ASSUMED = new KernelFeatures(true, true);

    static KernelFeatures tryOut(Libc libc) {
        int descriptor = libc.call(Function.SOCKET, Abi.AF_INET, LinuxSocket.TYPE, 0);
        if (descriptor < 0) {
            return ASSUMED;
        }
        try {
            return new LoopbackTrial(libc, descriptor).run();
        } finally {
            libc.close(descriptor);
        }
    }

    private static final class LoopbackTrial {
        private static final int LOOPBACK = 0x7F00_0001;
        private static final int OTHER_LOOPBACK = 0x7F00_0002;
        private static final long PATIENCE_NS = 10 * MILLISECOND_NS;
        private static final int PAYLOAD_BYTES = 2;

        private final Libc libc;
        private final int descriptor;
        private final MessageVector message = new MessageVector(1);
        private final UnsafeBuffer memory = message.memory;
        private final UnsafeBuffer scratch = Libc.allocate(64);
        private final Address self = new Address();

        LoopbackTrial(Libc libc, int descriptor) {
            this.libc = libc;
            this.descriptor = descriptor;
        }

        KernelFeatures run() {
            if (!bind()) {
                return ASSUMED;
            }
            int source = prepare(Abi.SOL_IP, Abi.IP_PKTINFO, Abi.PKTINFO_BYTES) + Abi.PKTINFO_LOCAL;
            memory.putInt(source, OTHER_LOOPBACK, ByteOrder.BIG_ENDIAN);
            if (sendAndReceive() < 0) {
                return ASSUMED;
            }
            Address sender = new Address();
            SocketAddresses.read(memory, message.name(0), sender);
            boolean choosesSource = (int) sender.low() == OTHER_LOOPBACK && message.controlLength(0) > 0;

            memory.putShort(prepare(Abi.SOL_UDP, Abi.UDP_SEGMENT, Short.BYTES), (short) 1);
            return new KernelFeatures(choosesSource, sendAndReceive() == 1);
        }

        private boolean bind() {
            long value = scratch.addressOffset();
            scratch.putInt(0, 1);
            libc.call(Function.SETSOCKOPT, descriptor, Abi.SOL_IP, Abi.IP_PKTINFO, value, Integer.BYTES);
            self.setIpv4(LOOPBACK, 0);
            int nameBytes = SocketAddresses.write(scratch, 0, self, false);
            scratch.putInt(nameBytes, nameBytes);
            boolean bound = libc.call(Function.BIND, descriptor, value, nameBytes) == 0
                    && libc.call(Function.GETSOCKNAME, descriptor, value, value + nameBytes) == 0;
            SocketAddresses.read(scratch, 0, self);
            return bound;
        }

        /** Addresses a datagram with one control message, and returns the offset of that message's data. */
        private int prepare(int level, int type, int dataBytes) {
            message.payload(0, scratch.addressOffset(), PAYLOAD_BYTES);
            message.nameLength(0, SocketAddresses.write(memory, message.name(0), self, false));
            message.controlLength(0, 0);
            return message.addControl(0, level, type, dataBytes);
        }

        /** Returns the length of the first datagram that arrives, or a failure. */
        private int sendAndReceive() {
            int sent = libc.call(Function.SENDMSG, descriptor, message.address(0), 0);
            if (sent < 0) {
                return sent;
            }
            scratch.putInt(Abi.POLLFD_FD, descriptor);
            scratch.putShort(Abi.POLLFD_EVENTS, (short) Abi.POLLIN);
            scratch.putLong(Abi.POLLFD_BYTES + Abi.TIMESPEC_SECONDS, 0);
            scratch.putLong(Abi.POLLFD_BYTES + Abi.TIMESPEC_NANOS, PATIENCE_NS);
            libc.call(Function.PPOLL, scratch.addressOffset(), 1, scratch.addressOffset() + Abi.POLLFD_BYTES);
            message.controlLength(0, MessageVector.CONTROL_BYTES);
            return libc.call(Function.RECVMSG, descriptor, message.address(0), 0);
        }
    }
}
