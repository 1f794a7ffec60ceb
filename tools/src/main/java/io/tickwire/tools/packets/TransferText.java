package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Text.flag;
import static io.tickwire.tools.packets.Text.format;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.ManifestFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Function;
import org.agrona.DirectBuffer;

/** Puts a transfer's packet into words. */
final class TransferText {
    private final MultipartFlyweight header = new MultipartFlyweight();

    private TransferText() {}

    /** Returns nothing unless the bytes are a valid packet. */
    static Optional<String> describe(DirectBuffer in, int offset, int length, int shownBytes) {
        TransferText text = new TransferText();
        text.header.wrap(in, offset, length);
        return text.header.isValid() ? text.describe(shownBytes) : Optional.empty();
    }

    private Optional<String> describe(int shownBytes) {
        return switch (header.command()) {
            case MultipartFlyweight.SEGMENT ->
                as("segment", new SegmentFlyweight(), segment -> segment(segment, shownBytes));
            case MultipartFlyweight.ACKNOWLEDGEMENT -> as("ack", new AcknowledgementFlyweight(), TransferText::ack);
            case MultipartFlyweight.FULL_ACKNOWLEDGEMENT ->
                as("full-ack", new MultipartFlyweight(), bare -> "")
                        .filter(words -> header.buffer().capacity() == MultipartFlyweight.HEADER_LENGTH);
            case MultipartFlyweight.ABORT -> as("abort", new AbortFlyweight(), TransferText::abort);
            case MultipartFlyweight.MANIFEST -> as("manifest", new ManifestFlyweight(), TransferText::manifest);
            case MultipartFlyweight.MANIFEST_ANSWER ->
                header.type() == ManifestAnswerFlyweight.HEARTBEAT_TYPE
                        ? as("heartbeat", new ManifestAnswerFlyweight(), bare -> "")
                        : as("manifest-answer", new ManifestAnswerFlyweight(), TransferText::answer);
            default -> Optional.empty();
        };
    }

    private <T extends MultipartFlyweight> Optional<String> as(String name, T packet, Function<T, String> fields) {
        packet.wrap(header.buffer(), 0, header.buffer().capacity());
        return packet.isValid()
                ? Optional.of(format("%s type=%d id=%d%s", name, packet.type(), packet.id(), fields.apply(packet)))
                : Optional.empty();
    }

    private static String segment(SegmentFlyweight segment, int shownBytes) {
        return format(
                " number=%d segment-bytes=%d total-bytes=%d %s",
                segment.number(),
                segment.segmentBytes(),
                segment.totalBytes(),
                Text.payload(segment.buffer(), SegmentFlyweight.BYTES_OFFSET, segment.length(), shownBytes));
    }

    private static String ack(AcknowledgementFlyweight ack) {
        BitSet arrived = new BitSet();
        arrived.set(0, ack.first());
        for (int number = ack.nextArrived(ack.first()); number >= 0; number = ack.nextArrived(number + 1)) {
            arrived.set(number);
        }
        return format(" segments=%s credit=%d", Text.ranges(arrived, 0), ack.creditBytes());
    }

    private static String abort(AbortFlyweight abort) {
        return flag(abort.has(AbortFlyweight.FROM_RECEIVER), "from-receiver")
                + flag(abort.has(AbortFlyweight.CONFIRMATION), "confirmation")
                + " cause=" + abort.cause() + " " + Text.quote(abort.text());
    }

    private static String manifest(ManifestFlyweight manifest) {
        return format(
                " size=%d part-bytes=%d sha256=%s %s",
                manifest.size(), manifest.partBytes(), manifest.sha256(), Text.quote(manifest.name()));
    }

    private static String answer(ManifestAnswerFlyweight answer) {
        Object start = answer.start() == ManifestAnswerFlyweight.UNDECIDED ? "undecided" : answer.start();
        return " start=" + start + " credit=" + answer.creditBytes();
    }
}
