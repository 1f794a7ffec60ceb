package io.tickwire.tools.packets;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Reads pcap. The magic number gives the byte order, and whether fractions are microseconds or nanoseconds.
 *
 * <pre>
 * file    | magic | major (u16) | minor (u16) | 8 unused bytes | snap length | flags (16 bits), link type (16) |
 * record  | seconds | fraction | length kept | length | packet |                 fields are u32 unless marked
 * </pre>
 */
final class PcapReader extends CaptureReader {
    private static final int MICROSECOND_MAGIC = 0xA1B2C3D4;
    private static final int NANOSECOND_MAGIC = 0xA1B23C4D;
    private static final int MAJOR_VERSION = 2;
    private static final int HEADER_AFTER_MAGIC_BYTES = 20;
    private static final int RECORD_HEADER_BYTES = 16;

    private final int fractionNs;
    private final int linkType;

    PcapReader(InputStream in, int magic) throws IOException {
        super(in);
        order = isMagic(magic) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        fractionNs = magic == NANOSECOND_MAGIC || magic == Integer.reverseBytes(NANOSECOND_MAGIC) ? 1 : 1000;
        ByteBuffer header = read(HEADER_AFTER_MAGIC_BYTES);
        if (header.getChar(0) != MAJOR_VERSION) {
            throw new IOException("pcap version " + (int) header.getChar(0) + " is not supported");
        }
        linkType = header.getInt(16) & 0xFFFF;
    }

    static boolean isMagic(int word) {
        return word == MICROSECOND_MAGIC || word == NANOSECOND_MAGIC;
    }

    @Override
    @Nullable
    Packet next() throws IOException {
        ByteBuffer header = readOrEnd(RECORD_HEADER_BYTES);
        if (header == null) {
            return null;
        }
        Instant time = Instant.ofEpochSecond(
                Integer.toUnsignedLong(header.getInt(0)), Integer.toUnsignedLong(header.getInt(4)) * fractionNs);
        return new Packet(time, linkType, read(header.getInt(8)).slice());
    }
}
