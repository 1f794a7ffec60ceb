package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Text.RAW_16;
import static io.tickwire.tools.packets.Text.RAW_24;
import static io.tickwire.tools.packets.Text.flag;
import static io.tickwire.tools.packets.Text.format;

import io.tickwire.codec.session.Ack2Frame;
import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.CloseFrame;
import io.tickwire.codec.session.CreditFrame;
import io.tickwire.codec.session.CreditRequestFrame;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.DropFrame;
import io.tickwire.codec.session.FinalFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.KickFrame;
import io.tickwire.codec.session.NakFrame;
import io.tickwire.codec.session.PackedMessages;
import io.tickwire.codec.session.ParityFrame;
import io.tickwire.codec.session.PathFrame;
import io.tickwire.codec.session.PieceFrame;
import io.tickwire.codec.session.RedirectFrame;
import io.tickwire.codec.session.RedirectResultFrame;
import io.tickwire.codec.session.RepeatFrame;
import io.tickwire.codec.session.ReportFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.codec.session.UnreadFrame;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.StringJoiner;
import org.agrona.DirectBuffer;

/**
 * Puts a native datagram's frames and messages into words.
 *
 * @param applicationChannels the number of channels before the system channels, which the wire does not tell
 */
record FrameText(OptionalInt applicationChannels, int shownBytes) {
    void describe(DirectBuffer in, int end, List<String> lines) {
        int offset = SessionHeader.BYTES;
        int firstBlock = 0;
        while (offset < end) {
            int length = Frames.length(in, offset, end);
            int type = Frames.type(in, offset);
            if (length == Frames.MALFORMED || (type == Frames.REPEAT && firstBlock == 0)) {
                lines.add("malformed " + Text.payload(in, offset, end - offset, shownBytes));
                return;
            }
            if (type == Frames.BLOCK || type == Frames.UNRELIABLE) {
                data(in, offset, type == Frames.BLOCK, lines);
                firstBlock = firstBlock == 0 && type == Frames.BLOCK ? offset : firstBlock;
            } else if (type == Frames.REPEAT) {
                int channel = DataFrame.channel(in, firstBlock);
                long sequence = DataFrame.sequence(in, firstBlock, RAW_24) - RepeatFrame.distance(in, offset);
                lines.add("repeat sequence=" + (sequence & 0xFFFFFF) + " channel=" + channel);
                payload(in, offset, channel, lines);
            } else {
                lines.add(control(type, in, offset));
            }
            offset += length;
        }
    }

    private static String control(int type, DirectBuffer in, int at) {
        return switch (type) {
            case Frames.PING -> "ping";
            case Frames.ACK, Frames.TIMED_ACK ->
                ack(in, at)
                        + (AckFrame.isTimed(in, at)
                                ? " arrival=" + AckFrame.arrivalNs(in, at, RAW_16 * 64_000) / 1000 + "us"
                                : "");
            case Frames.LIGHT_ACK -> "light-ack next-block=" + AckFrame.nextBlock(in, at, RAW_24);
            case Frames.NAK -> nak(in, at);
            case Frames.DROP ->
                format(
                        "drop channel=%d blocks=%s channel-sequence=%d",
                        DropFrame.channel(in, at),
                        blocks(DropFrame.first(in, at, RAW_24), DropFrame.blockCount(in, at)),
                        DropFrame.channelSequence(in, at, RAW_16));
            case Frames.CREDIT ->
                format("credit channel=%d limit=%d", CreditFrame.channel(in, at), CreditFrame.limit(in, at, RAW_24));
            case Frames.CREDIT_REQUEST ->
                format(
                        "credit-request channel=%d limit=%d backlog=%d",
                        CreditFrame.channel(in, at),
                        CreditFrame.limit(in, at, RAW_24),
                        CreditRequestFrame.backlogBlocks(in, at));
            case Frames.PIECE ->
                format(
                        "piece %d/%d of %d bytes",
                        PieceFrame.index(in, at) + 1, PieceFrame.count(in, at), PieceFrame.wholeBytes(in, at));
            case Frames.PARITY ->
                format(
                        "parity datagrams=%d covered=%08x exponent=%d bytes=%d",
                        Integer.bitCount(ParityFrame.covered(in, at)),
                        ParityFrame.covered(in, at),
                        ParityFrame.exponent(in, at),
                        ParityFrame.sumBytes(in, at));
            case Frames.REPORT ->
                format(
                        "report number=%d arrival=%dB/s capacity=%dB/s",
                        ReportFrame.ackNumber(in, at),
                        ReportFrame.arrivalBytesPerSecond(in, at),
                        ReportFrame.capacityBytesPerSecond(in, at));
            case Frames.ACK2 ->
                format(
                        "ack2 number=%d held=%dus clock=%dns",
                        Ack2Frame.ackNumber(in, at, RAW_16),
                        Ack2Frame.heldNs(in, at) / 1000,
                        Ack2Frame.clockNs(in, at));
            case Frames.CLOSE ->
                "close" + flag(CloseFrame.isGone(in, at), "gone") + " " + Text.quote(CloseFrame.reason(in, at));
            case Frames.FINAL ->
                "final next-block=" + FinalFrame.nextBlock(in, at, RAW_24)
                        + flag((FinalFrame.flags(in, at) & FinalFrame.UNSENT) != 0, "unsent")
                        + flag((FinalFrame.flags(in, at) & FinalFrame.FAILED) != 0, "failed")
                        + flag((FinalFrame.flags(in, at) & FinalFrame.REPLACED) != 0, "replaced");
            case Frames.UNREAD -> "unread ms=" + UnreadFrame.unreadNs(in, at) / 1_000_000;
            // A ticket may hold a token, so its bytes are not shown.
            case Frames.REDIRECT ->
                format(
                        "redirect serial=%d part=%d ticket-bytes=%d",
                        RedirectFrame.serial(in, at), RedirectFrame.part(in, at), RedirectFrame.ticketBytes(in, at));
            case Frames.REDIRECT_RESULT ->
                format(
                        "redirect-result serial=%d outcome=%d",
                        RedirectResultFrame.serial(in, at), RedirectResultFrame.outcome(in, at));
            case Frames.KICK -> "kick code=" + KickFrame.code(in, at);
            case Frames.CHALLENGE -> format("challenge nonce=%016x", PathFrame.nonce(in, at));
            case Frames.RESPONSE -> format("response nonce=%016x", PathFrame.nonce(in, at));
            default -> "frame type=" + type;
        };
    }

    private static String ack(DirectBuffer in, int at) {
        long largest = AckFrame.largestCounter(in, at, RAW_24);
        int reach = (int) Math.min(largest, AckFrame.reach(in, at));
        BitSet arrived = new BitSet();
        for (int distance = 0; distance <= reach; distance++) {
            arrived.set(reach - distance, AckFrame.hasArrived(in, at, distance));
        }
        long heldNs = AckFrame.heldNs(in, at);
        return format(
                "ack next-block=%d datagrams=%s held=%s",
                AckFrame.nextBlock(in, at, RAW_24),
                Text.ranges(arrived, largest - reach),
                heldNs == AckFrame.HELD_TOO_LONG ? "long" : heldNs / 1000 + "us");
    }

    private static String nak(DirectBuffer in, int at) {
        StringJoiner ranges = new StringJoiner(",", "nak blocks=", "");
        for (int i = 0; i < NakFrame.rangeCount(in, at); i++) {
            ranges.add(blocks(NakFrame.first(in, at, i, RAW_24), NakFrame.blockCount(in, at, i)));
        }
        return ranges.toString();
    }

    private static String blocks(long first, int count) {
        return Text.range(first, first + count - 1);
    }

    private void data(DirectBuffer in, int at, boolean reliable, List<String> lines) {
        int flags = DataFrame.flags(in, at);
        int channel = DataFrame.channel(in, at);
        boolean whole = (flags & DataFrame.WHOLE) == DataFrame.WHOLE;
        String header = (reliable ? "block sequence=" + DataFrame.sequence(in, at, RAW_24) : "unreliable")
                + " channel=" + channel
                + (reliable || !whole ? " channel-sequence=" + DataFrame.channelSequence(in, at, RAW_16) : "")
                + (reliable
                        ? flag((flags & DataFrame.COPY) != 0, "copy")
                        : flag((flags & DataFrame.WANTS_RECEIPT) != 0, "wants-receipt"));
        lines.add(header);
        payload(in, at, channel, lines);
    }

    private void payload(DirectBuffer in, int at, int channel, List<String> lines) {
        int flags = DataFrame.flags(in, at);
        int offset = DataFrame.payloadOffset(in, at);
        int end = offset + DataFrame.payloadBytes(in, at);
        if ((flags & DataFrame.WHOLE) != DataFrame.WHOLE) {
            String position = Text.position((flags & DataFrame.FIRST) != 0, (flags & DataFrame.LAST) != 0);
            lines.add("  fragment" + position + " " + Text.payload(in, offset, end - offset, shownBytes));
        } else if ((flags & DataFrame.PACKED) == 0) {
            lines.add("  " + message(channel, in, offset, end - offset));
        } else if (!PackedMessages.areWellFormed(in, offset, end, Integer.MAX_VALUE)) {
            lines.add("  malformed " + Text.payload(in, offset, end - offset, shownBytes));
        } else {
            while (offset < end) {
                int length = PackedMessages.length(in, offset);
                offset += PackedMessages.prefixBytes(length);
                lines.add("  " + message(channel, in, offset, length));
                offset += length;
            }
        }
    }

    private String message(int channel, DirectBuffer in, int offset, int length) {
        String plain = "message " + Text.payload(in, offset, length, shownBytes);
        if (applicationChannels.isPresent() && channel < applicationChannels.getAsInt()) {
            return plain;
        }
        String name = applicationChannels.isPresent() ? "transfer " : "transfer? ";
        return TransferText.describe(in, offset, length, shownBytes)
                .map(words -> name + words)
                .orElse(plain);
    }
}
