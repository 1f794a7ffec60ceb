package io.tickwire.internal.transfer.common;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.ManifestFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.PacketSender;
import io.tickwire.transfer.SharedFile;
import java.util.BitSet;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** Writes outgoing packets, one at a time, in one buffer. */
public final class TransferPacketWriter {
    public static final int MAX_PACKET_BYTES = SegmentFlyweight.BYTES_OFFSET + SegmentFlyweight.MAX_SEGMENT_BYTES;

    private static final AbortReason.Cause[] CAUSES = AbortReason.Cause.values();

    public final SegmentFlyweight segment = new SegmentFlyweight();

    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[MAX_PACKET_BYTES]);
    private final AcknowledgementFlyweight acknowledgement = new AcknowledgementFlyweight();
    private final AbortFlyweight abort = new AbortFlyweight();
    private final ManifestFlyweight manifest = new ManifestFlyweight();
    private final ManifestAnswerFlyweight answer = new ManifestAnswerFlyweight();

    TransferPacketWriter() {
        for (MultipartFlyweight flyweight : List.of(segment, abort, manifest, answer)) {
            flyweight.wrap(buffer, 0, MAX_PACKET_BYTES);
        }
    }

    public static AbortReason reasonOf(AbortFlyweight abort) {
        AbortReason.Cause cause = abort.cause() < CAUSES.length ? CAUSES[abort.cause()] : AbortReason.Cause.OTHER;
        return new AbortReason(cause, abort.text(), true);
    }

    public boolean acknowledge(TransferLink link, int type, int id, BitSet arrived, int creditBytes) {
        acknowledgement.wrap(
                buffer, 0, Math.max(PacketSender.MIN_PACKET_BYTES, Math.min(MAX_PACKET_BYTES, link.maxPacketBytes())));
        return link.send(TransferLink.TrafficClass.URGENT, buffer, acknowledgement.put(type, id, arrived, creditBytes));
    }

    public void acknowledgeFully(TransferLink link, int type, int id) {
        // An application that closes as soon as it has its payload should not leave the sender in doubt.
        TransferLink.TrafficClass trafficClass = type < MultipartFlyweight.FIRST_PART_TYPE
                ? TransferLink.TrafficClass.RELIABLE
                : TransferLink.TrafficClass.URGENT;
        link.send(trafficClass, buffer, segment.putHeader(type, id, MultipartFlyweight.FULL_ACKNOWLEDGEMENT));
    }

    @SuppressWarnings("EnumOrdinal") // The order of the causes is part of the wire format.
    public void abort(TransferLink link, int type, int id, int flags, AbortReason reason) {
        link.send(
                TransferLink.TrafficClass.URGENT,
                buffer,
                abort.put(type, id, flags, reason.cause().ordinal(), reason.text()));
    }

    public void heartbeat(TransferLink link) {
        link.send(TransferLink.TrafficClass.URGENT, buffer, answer.putHeartbeat());
    }

    public boolean offer(TransferLink link, int id, SharedFile file, int partBytes) {
        return link.send(
                TransferLink.TrafficClass.RELIABLE,
                buffer,
                manifest.put(id, file.size(), partBytes, file.sha256(), file.name()));
    }

    public void answer(TransferLink link, int id, long start, int creditBytes) {
        link.send(TransferLink.TrafficClass.RELIABLE, buffer, answer.put(id, start, creditBytes));
    }
}
