package io.tickwire.internal.transfer;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.ManifestFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.transfer.common.TransferPacketWriter;
import io.tickwire.internal.transfer.send.OutgoingFile;
import io.tickwire.transfer.AbortReason;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;

/** Writes the packets of a mock peer, and words the packets of a real one. */
final class Script {
    static final int SEGMENT_BYTES = 100;

    private Script() {}

    static byte[] segment(int type, int id, int number, int totalBytes) {
        return segment(type, id, number, SEGMENT_BYTES, totalBytes);
    }

    static byte[] segment(int type, int id, int number, int segmentBytes, int totalBytes) {
        var packet = blank(new SegmentFlyweight());
        int length = packet.put(type, id, number, segmentBytes, totalBytes);
        packet.buffer().setMemory(SegmentFlyweight.BYTES_OFFSET, length - SegmentFlyweight.BYTES_OFFSET, (byte) number);
        return bytes(packet, length);
    }

    static byte[] acknowledgement(int type, int id, int creditBytes, int... segments) {
        BitSet arrived = new BitSet();
        Arrays.stream(segments).forEach(arrived::set);
        var packet = blank(new AcknowledgementFlyweight());
        return bytes(packet, packet.put(type, id, arrived, creditBytes));
    }

    static byte[] fullAcknowledgement(int type, int id) {
        var packet = blank(new MultipartFlyweight());
        return bytes(packet, packet.putHeader(type, id, MultipartFlyweight.FULL_ACKNOWLEDGEMENT));
    }

    static byte[] abort(int type, int id, int flags, AbortReason.Cause cause) {
        var packet = blank(new AbortFlyweight());
        return bytes(packet, packet.put(type, id, flags, cause.ordinal(), "why"));
    }

    static byte[] manifest(int id, long size, String name) {
        var packet = blank(new ManifestFlyweight());
        return bytes(packet, packet.put(id, size, OutgoingFile.PART_BYTES, "00".repeat(32), name));
    }

    static byte[] undecided(int id, int maxFiles) {
        var packet = blank(new ManifestAnswerFlyweight());
        return bytes(packet, packet.put(id, ManifestAnswerFlyweight.UNDECIDED, maxFiles));
    }

    static MultipartFlyweight header(byte[] packet) {
        return view(new MultipartFlyweight(), packet);
    }

    /** Words the packets that a pipe has carried since the last call. */
    static List<String> take(Wire.Pipe pipe) {
        List<String> words = pipe.sent.stream().map(Script::describe).toList();
        pipe.sent.clear();
        return words;
    }

    static String describe(byte[] packet) {
        return switch (header(packet).command()) {
            case MultipartFlyweight.SEGMENT ->
                "segment " + view(new SegmentFlyweight(), packet).number();
            case MultipartFlyweight.ACKNOWLEDGEMENT -> {
                var ack = view(new AcknowledgementFlyweight(), packet);
                yield "ack "
                        + IntStream.iterate(ack.nextArrived(0), n -> n >= 0, n -> ack.nextArrived(n + 1))
                                .boxed()
                                .toList();
            }
            case MultipartFlyweight.FULL_ACKNOWLEDGEMENT -> "full ack";
            case MultipartFlyweight.ABORT -> {
                var abort = view(new AbortFlyweight(), packet);
                yield abort.has(AbortFlyweight.CONFIRMATION)
                        ? "confirm abort"
                        : "abort " + TransferPacketWriter.reasonOf(abort).cause();
            }
            case MultipartFlyweight.MANIFEST -> "manifest";
            default -> "answer";
        };
    }

    private static <F extends MultipartFlyweight> F view(F flyweight, byte[] packet) {
        flyweight.wrap(new UnsafeBuffer(packet), 0, packet.length);
        return flyweight;
    }

    private static <F extends MultipartFlyweight> F blank(F flyweight) {
        return view(flyweight, new byte[1200]);
    }

    private static byte[] bytes(MultipartFlyweight packet, int length) {
        byte[] bytes = new byte[length];
        packet.buffer().getBytes(0, bytes);
        return bytes;
    }
}
