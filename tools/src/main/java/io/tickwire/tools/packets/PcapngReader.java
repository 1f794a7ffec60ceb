package io.tickwire.tools.packets;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads pcapng, which Wireshark saves. Some blocks that hold no packet take a number there, so each of them is given as
 * an empty packet. Blocks of other types are passed over.
 *
 * <pre>
 * block      | type | length | body, padded to 4 bytes | length |                 fields are u32 unless marked
 * section    | byte-order mark | ...
 * interface  | link type (u16) | 0 (u16) | snap length | options: code (u16), length (u16), padded value |
 * packet     | interface | time, high | time, low | length kept | length | packet | options |
 * old packet | interface (u16) | drops (u16) | and on as in a packet
 * simple     | length | packet |
 * </pre>
 */
final class PcapngReader extends CaptureReader {
    static final int SECTION = 0x0A0D0D0A;

    private static final int INTERFACE = 1;
    private static final int OLD_PACKET = 2;
    private static final int SIMPLE_PACKET = 3;
    private static final int PACKET = 6;
    private static final int BYTE_ORDER_MARK = 0x1A2B3C4D;
    private static final int FRAMING_BYTES = 12;
    private static final int PACKET_HEADER_BYTES = 20;
    private static final int TIME_RESOLUTION_OPTION = 9;
    private static final int TIME_OFFSET_OPTION = 14;
    private static final int MAX_INTERFACES = 65_536;
    private static final BigInteger SECOND_NS = BigInteger.TEN.pow(9);

    /** A systemd journal entry, three kinds of Sysdig event, and the two custom blocks. */
    private static final Set<Integer> NUMBERED_BLOCKS = Set.of(9, 0x204, 0x216, 0x221, 0xBAD, 0x4000_0BAD);

    private record Interface(int linkType, BigInteger ticksPerSecond, long offsetSeconds) {}

    private final List<Interface> interfaces = new ArrayList<>();

    PcapngReader(InputStream in) throws IOException {
        super(in);
        readSection();
    }

    @Override
    @Nullable
    Packet next() throws IOException {
        for (ByteBuffer type = readOrEnd(Integer.BYTES); type != null; type = readOrEnd(Integer.BYTES)) {
            try {
                Packet packet = readBlock(type.getInt());
                if (packet != null) {
                    return packet;
                }
            } catch (IndexOutOfBoundsException e) {
                throw damaged("a block does not hold what it claims to");
            }
        }
        return null;
    }

    private @Nullable Packet readBlock(int type) throws IOException {
        if (type == SECTION) {
            readSection();
            return null;
        }
        ByteBuffer body = readBody(read(Integer.BYTES).getInt(), 0);
        if (type == INTERFACE && interfaces.size() < MAX_INTERFACES) {
            long offsetSeconds =
                    option(body, TIME_OFFSET_OPTION).map(body::getLong).orElse(0L);
            interfaces.add(new Interface(body.getChar(0), ticksPerSecond(body), offsetSeconds));
        } else if (type == SIMPLE_PACKET) {
            int length = Math.min(body.getInt(0), body.limit() - Integer.BYTES);
            return new Packet(Instant.EPOCH, interfaces.get(0).linkType(), body.slice(Integer.BYTES, length));
        } else if (type == PACKET || type == OLD_PACKET) {
            Interface source = interfaces.get(type == PACKET ? body.getInt(0) : body.getChar(0));
            long ticks = (long) body.getInt(4) << Integer.SIZE | Integer.toUnsignedLong(body.getInt(8));
            BigInteger epochNs = BigInteger.valueOf(ticks).multiply(SECOND_NS).divide(source.ticksPerSecond());
            Instant time =
                    Instant.EPOCH.plusNanos(epochNs.longValue() + source.offsetSeconds() * SECOND_NS.longValue());
            return new Packet(time, source.linkType(), body.slice(PACKET_HEADER_BYTES, body.getInt(12)));
        } else if (NUMBERED_BLOCKS.contains(type)) {
            return new Packet(Instant.EPOCH, Envelopes.LINK_RAW, ByteBuffer.allocate(0));
        }
        return null;
    }

    private void readSection() throws IOException {
        ByteBuffer start = read(2 * Integer.BYTES).order(ByteOrder.BIG_ENDIAN);
        order = start.getInt(4) == BYTE_ORDER_MARK ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        if (start.order(order).getInt(4) != BYTE_ORDER_MARK) {
            throw damaged("a section has no byte-order mark");
        }
        readBody(start.getInt(0), Integer.BYTES);
        interfaces.clear();
    }

    /** Reads to the end of a block, and returns what was left of its body. */
    private ByteBuffer readBody(int blockBytes, int alreadyReadBytes) throws IOException {
        ByteBuffer body = read(blockBytes - FRAMING_BYTES - alreadyReadBytes);
        if (read(Integer.BYTES).getInt() != blockBytes) {
            throw damaged("a block's two lengths differ");
        }
        return body;
    }

    private static BigInteger ticksPerSecond(ByteBuffer body) {
        byte resolution = option(body, TIME_RESOLUTION_OPTION).map(body::get).orElse((byte) 6);
        return (resolution < 0 ? BigInteger.TWO : BigInteger.TEN).pow(resolution & 0x7F);
    }

    /** Returns where the value of one of an interface's options starts. */
    private static Optional<Integer> option(ByteBuffer body, int code) {
        for (int offset = 8; offset + 4 < body.limit(); offset += 4 + ((body.getChar(offset + 2) + 3) & ~3)) {
            if (body.getChar(offset) == code) {
                return Optional.of(offset + 4);
            }
        }
        return Optional.empty();
    }
}
