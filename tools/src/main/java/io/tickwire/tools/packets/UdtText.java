package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Text.RAW_31;
import static io.tickwire.tools.packets.Text.format;

import io.tickwire.codec.udt.UdtAck;
import io.tickwire.codec.udt.UdtDrop;
import io.tickwire.codec.udt.UdtHandshake;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.codec.udt.UdtNak;
import java.util.StringJoiner;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Puts a UDT 4 packet into words. */
final class UdtText {
    private static final String MALFORMED = " malformed";
    private static final int BARE_CONTROL_BYTES = UdtHeader.BYTES + Integer.BYTES;
    private static final int MAX_RUN_MICROS = 1_000_000;

    private UdtText() {}

    /** Describes a packet of {@code length} bytes, of which the capture has at least the header. */
    static String describe(DirectBuffer in, int length, int shownBytes) {
        boolean cut = in.capacity() < length;
        String packet = UdtHeader.isControl(in) ? control(in) : data(in, shownBytes);
        return "udt destination=" + Integer.toUnsignedString(UdtHeader.destination(in)) + " "
                + (cut ? "cut " + packet.replaceFirst(MALFORMED + "$", "") : packet);
    }

    /**
     * Returns the size of the datagrams that segmentation offload merged into a run, or the run's own if it is only
     * one. That is the least size at whose every multiple a header names the same socket.
     */
    static int segmentBytes(DirectBuffer run) {
        DirectBuffer next = new UnsafeBuffer(0, 0);
        int destination = UdtHeader.destination(run);
        for (int step = UdtHeader.BYTES; destination != 0 && step < run.capacity(); step++) {
            int offset = step;
            for (; offset + UdtHeader.BYTES <= run.capacity(); offset += step) {
                next.wrap(run, offset, UdtHeader.BYTES);
                if (UdtHeader.destination(next) != destination || !mayFollow(run, next)) {
                    break;
                }
            }
            if (offset >= run.capacity()) {
                return step;
            }
        }
        return run.capacity();
    }

    /** Tells whether a packet of {@code length} bytes is a control packet, and as long as its type demands. */
    static boolean isControlOfItsSize(DirectBuffer in, int length) {
        if (!UdtHeader.isControl(in)) {
            return false;
        }
        return switch (UdtHeader.type(in)) {
            case UdtHeader.HANDSHAKE -> length == UdtHandshake.BYTES;
            case UdtHeader.ACK ->
                length == UdtAck.LIGHT_BYTES || length == UdtAck.SHORT_BYTES || length == UdtAck.FULL_BYTES;
            case UdtHeader.DROP -> length == UdtDrop.BYTES;
            case UdtHeader.KEEP_ALIVE, UdtHeader.SHUTDOWN, UdtHeader.ACK2 -> length <= BARE_CONTROL_BYTES;
            default -> false;
        };
    }

    /** Tells whether two headers are of consecutive data for one socket. */
    static boolean follows(DirectBuffer earlier, DirectBuffer next) {
        return !UdtHeader.isControl(earlier)
                && !UdtHeader.isControl(next)
                && UdtHeader.destination(next) != 0
                && UdtHeader.destination(next) == UdtHeader.destination(earlier)
                && UdtHeader.sequence(next, RAW_31) == UdtHeader.sequence(earlier, RAW_31) + 1
                && mayFollow(earlier, next);
    }

    /** The data of one run was sent at one moment, which tells a header from a payload that holds the socket's id. */
    private static boolean mayFollow(DirectBuffer first, DirectBuffer next) {
        return UdtHeader.matches(next, UdtHeader.BYTES)
                && (UdtHeader.isControl(first)
                        || UdtHeader.isControl(next)
                        || Math.abs((long) (UdtHeader.timestampMicros(next) - UdtHeader.timestampMicros(first)))
                                < MAX_RUN_MICROS);
    }

    private static String data(DirectBuffer in, int shownBytes) {
        int flags = UdtHeader.flags(in);
        return format(
                "data sequence=%d message=%d%s%s time=%dus %s",
                UdtHeader.sequence(in, RAW_31),
                UdtHeader.messageNumber(in),
                Text.position((flags & UdtHeader.FIRST) != 0, (flags & UdtHeader.LAST) != 0),
                Text.flag((flags & UdtHeader.IN_ORDER) != 0, "in-order"),
                Integer.toUnsignedLong(UdtHeader.timestampMicros(in)),
                Text.payload(in, UdtHeader.BYTES, in.capacity() - UdtHeader.BYTES, shownBytes));
    }

    private static String control(DirectBuffer in) {
        return switch (UdtHeader.type(in)) {
            case UdtHeader.HANDSHAKE -> "handshake" + handshake(in);
            case UdtHeader.KEEP_ALIVE -> "keep-alive";
            case UdtHeader.ACK -> ack(in);
            case UdtHeader.NAK -> "nak" + nak(in);
            case UdtHeader.DELAY_WARNING -> "delay-warning";
            case UdtHeader.SHUTDOWN -> "shutdown";
            case UdtHeader.ACK2 -> "ack2 number=" + UdtHeader.info(in);
            case UdtHeader.DROP -> "drop" + drop(in);
            case UdtHeader.PEER_ERROR -> "peer-error code=" + UdtHeader.info(in);
            default -> "user-defined";
        };
    }

    private static String handshake(DirectBuffer in) {
        UdtHandshake packet = new UdtHandshake();
        if (!packet.read(in, in.capacity())) {
            return MALFORMED;
        }
        Object request = switch (packet.request) {
            case UdtHandshake.HELLO -> "hello";
            case UdtHandshake.CONFIRM -> "confirm";
            case UdtHandshake.REFUSED -> "refused";
            default -> packet.request;
        };
        Object mode = switch (packet.socketType) {
            case UdtHandshake.STREAM -> "stream";
            case UdtHandshake.MESSAGE -> "message";
            default -> packet.socketType;
        };
        return format(
                " request=%s version=%d mode=%s first-sequence=%d mss=%d window=%d socket=%d cookie=%08x",
                request,
                packet.version,
                mode,
                packet.firstSequence,
                packet.mssBytes,
                packet.flowWindowPackets,
                Integer.toUnsignedLong(packet.socketId),
                packet.cookie);
    }

    private static String ack(DirectBuffer in) {
        if (in.capacity() < UdtAck.SHORT_BYTES) {
            return "light-ack"
                    + (in.capacity() < UdtAck.LIGHT_BYTES ? MALFORMED : " next=" + UdtAck.sequence(in, RAW_31));
        }
        String ack = format(
                "ack number=%d next=%d rtt=%dus variance=%dus free=%d",
                UdtHeader.info(in),
                UdtAck.sequence(in, RAW_31),
                UdtAck.rttMicros(in),
                UdtAck.varianceMicros(in),
                UdtAck.freePackets(in));
        return in.capacity() < UdtAck.FULL_BYTES
                ? ack
                : format(
                        "%s arrival=%d/s capacity=%d/s",
                        ack, UdtAck.arrivalsPerSecond(in), UdtAck.capacityPerSecond(in));
    }

    private static String nak(DirectBuffer in) {
        if (!UdtNak.isWellFormed(in, in.capacity())) {
            return MALFORMED;
        }
        StringJoiner ranges = new StringJoiner(",", " sequences=", "");
        for (int at = UdtHeader.BYTES; at < in.capacity(); at = UdtNak.next(in, at)) {
            ranges.add(Text.range(UdtNak.first(in, at, RAW_31), UdtNak.last(in, at, RAW_31)));
        }
        return ranges.toString();
    }

    private static String drop(DirectBuffer in) {
        return in.capacity() < UdtDrop.BYTES
                ? MALFORMED
                : format(
                        " message=%d sequences=%s",
                        UdtHeader.info(in), Text.range(UdtDrop.first(in, RAW_31), UdtDrop.last(in, RAW_31)));
    }
}
