package io.tickwire.tools.packets;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Reads the packets of a capture file one at a time, so that a file of any size and a live pipe both work. */
abstract sealed class CaptureReader permits PcapReader, PcapngReader {
    /** Far above any real packet or block, and small enough to allocate on a file's say-so. */
    private static final int MAX_READ_BYTES = 16 << 20;

    private static final int GZIP_MAGIC = 0x1F8B;

    /** A packet as its link carried it, in a big-endian buffer. */
    record Packet(Instant time, int linkType, ByteBuffer bytes) {}

    ByteOrder order = ByteOrder.BIG_ENDIAN;

    private final InputStream in;

    CaptureReader(InputStream in) {
        this.in = in;
    }

    static CaptureReader open(InputStream in) throws IOException {
        byte[] start = in.readNBytes(Integer.BYTES);
        int magic = start.length == Integer.BYTES ? ByteBuffer.wrap(start).getInt() : 0;
        if (PcapReader.isMagic(magic) || PcapReader.isMagic(Integer.reverseBytes(magic))) {
            return new PcapReader(in, magic);
        } else if (magic == PcapngReader.SECTION) {
            return new PcapngReader(in);
        } else if (magic >>> Short.SIZE == GZIP_MAGIC) {
            throw new IOException("it is compressed: unpack it with gunzip");
        }
        throw new IOException(start.length == 0 ? "it is empty" : "it is not a pcap or pcapng file");
    }

    /** Returns the next packet, or null at the end of the file. */
    abstract @Nullable Packet next() throws IOException;

    /** Reads the start of a record, or returns null if the file ends just before it. */
    final @Nullable ByteBuffer readOrEnd(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        return bytes.length == 0 ? null : whole(bytes, length);
    }

    final ByteBuffer read(int length) throws IOException {
        if (length < 0 || length > MAX_READ_BYTES) {
            throw damaged("a record claims " + Integer.toUnsignedString(length) + " bytes");
        }
        return whole(in.readNBytes(length), length);
    }

    private ByteBuffer whole(byte[] bytes, int length) throws EOFException {
        if (bytes.length < length) {
            throw new EOFException("it is cut short");
        }
        return ByteBuffer.wrap(bytes).order(order);
    }

    static IOException damaged(String detail) {
        return new IOException("it is damaged: " + detail);
    }
}
