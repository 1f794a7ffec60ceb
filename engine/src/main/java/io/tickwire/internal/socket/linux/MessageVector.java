package io.tickwire.internal.socket.linux;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * An array of {@code mmsghdr} with what each points to.
 *
 * <pre>
 * | mmsghdr * count | for each: iovec (16) | socket address (32) | control messages (176) |
 * </pre>
 */
final class MessageVector {
    /**
     * Room for a timestamp (32), a drop count (24), both kinds of packet information (40 and 32) and a segment size
     * (24).
     */
    static final int CONTROL_BYTES = 176;

    private static final int NAME_BYTES = 32;
    private static final int PARTS_BYTES = Abi.IOV_BYTES + NAME_BYTES + CONTROL_BYTES;

    final UnsafeBuffer memory;
    private final int count;

    MessageVector(int count) {
        this.count = count;
        memory = Libc.allocate(count * (Abi.MMSG_BYTES + PARTS_BYTES));
        for (int i = 0; i < count; i++) {
            memory.putLong(header(i) + Abi.MSG_NAME, memory.addressOffset() + name(i));
            memory.putLong(header(i) + Abi.MSG_IOV, memory.addressOffset() + iov(i));
            memory.putLong(header(i) + Abi.MSG_IOV_COUNT, 1);
            memory.putLong(header(i) + Abi.MSG_CONTROL, memory.addressOffset() + control(i));
        }
    }

    long address(int index) {
        return memory.addressOffset() + header(index);
    }

    int name(int index) {
        return iov(index) + Abi.IOV_BYTES;
    }

    int control(int index) {
        return name(index) + NAME_BYTES;
    }

    void nameLength(int index, int length) {
        memory.putInt(header(index) + Abi.MSG_NAME_LENGTH, length);
    }

    int controlLength(int index) {
        return (int) memory.getLong(header(index) + Abi.MSG_CONTROL_LENGTH);
    }

    void controlLength(int index, int length) {
        memory.putLong(header(index) + Abi.MSG_CONTROL_LENGTH, length);
    }

    /** Appends a zeroed control message, and returns the offset of its data. */
    int addControl(int index, int level, int type, int dataBytes) {
        int offset = control(index) + controlLength(index);
        int space = Abi.alignControl(Abi.CMSG_BYTES + dataBytes);
        memory.putLong(offset + Abi.CMSG_LENGTH, Abi.CMSG_BYTES + dataBytes);
        memory.putInt(offset + Abi.CMSG_LEVEL, level);
        memory.putInt(offset + Abi.CMSG_TYPE, type);
        for (int i = Abi.CMSG_BYTES; i < space; i += Long.BYTES) {
            memory.putLong(offset + i, 0);
        }
        controlLength(index, controlLength(index) + space);
        return offset + Abi.CMSG_BYTES;
    }

    void payload(int index, long address, int length) {
        memory.putLong(iov(index) + Abi.IOV_BASE, address);
        memory.putLong(iov(index) + Abi.IOV_LENGTH, length);
    }

    int receivedLength(int index) {
        return memory.getInt(header(index) + Abi.MMSG_LENGTH);
    }

    private static int header(int index) {
        return index * Abi.MMSG_BYTES;
    }

    private int iov(int index) {
        return header(count) + index * PARTS_BYTES;
    }
}
