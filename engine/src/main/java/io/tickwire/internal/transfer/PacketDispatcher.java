package io.tickwire.internal.transfer;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.codec.multipart.AcknowledgementFlyweight;
import io.tickwire.codec.multipart.ManifestAnswerFlyweight;
import io.tickwire.codec.multipart.ManifestFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;
import io.tickwire.codec.multipart.SegmentFlyweight;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.send.OutgoingFile;
import io.tickwire.internal.transfer.send.OutgoingTransfer;
import org.agrona.DirectBuffer;

/** Checks each incoming packet and hands it to the side of the peer that it is meant for. */
final class PacketDispatcher {
    private final TransferContext context;
    private final MultipartFlyweight header = new MultipartFlyweight();
    private final SegmentFlyweight segment = new SegmentFlyweight();
    private final AcknowledgementFlyweight acknowledgement = new AcknowledgementFlyweight();
    private final AbortFlyweight abort = new AbortFlyweight();
    private final ManifestFlyweight manifest = new ManifestFlyweight();
    private final ManifestAnswerFlyweight answer = new ManifestAnswerFlyweight();

    /** Indexed by command. */
    private final MultipartFlyweight[] formats = {segment, acknowledgement, header, abort, manifest, answer};

    PacketDispatcher(TransferContext context) {
        this.context = context;
    }

    void onPacket(TransferPeer<?> peer, DirectBuffer buffer, int offset, int length) {
        if (!parse(buffer, offset, length)) {
            context.counters.increment(Count.TRANSFER_PACKETS_MALFORMED);
            return;
        }
        int command = header.command();
        if (command == MultipartFlyweight.SEGMENT) {
            peer.receiver.onSegment(segment);
        } else if (command == MultipartFlyweight.MANIFEST) {
            peer.receiver.onHeard();
            peer.receiver.files.onManifest(manifest);
        } else if (command == MultipartFlyweight.MANIFEST_ANSWER
                && header.type() == ManifestAnswerFlyweight.HEARTBEAT_TYPE) {
            peer.receiver.onHeard();
        } else if (command == MultipartFlyweight.ABORT && !abort.has(AbortFlyweight.FROM_RECEIVER)) {
            peer.receiver.onAbort(abort);
        } else {
            OutgoingTransfer transfer = peer.sender.running(header.type(), header.id());
            if (transfer != null) {
                transfer.budget.heardNs = context.nowNs;
                try {
                    onAnswer(transfer, command);
                } catch (RuntimeException e) {
                    transfer.onFault(e);
                }
            }
        }
    }

    private boolean parse(DirectBuffer buffer, int offset, int length) {
        if (length < MultipartFlyweight.HEADER_LENGTH) {
            return false;
        }
        header.wrap(buffer, offset, length);
        if (header.command() >= formats.length) {
            return false;
        }
        MultipartFlyweight format = formats[header.command()];
        format.wrap(buffer, offset, length);
        return format.isValid();
    }

    private void onAnswer(OutgoingTransfer transfer, int command) {
        if (command == MultipartFlyweight.ACKNOWLEDGEMENT) {
            transfer.onAcknowledgement(acknowledgement);
        } else if (command == MultipartFlyweight.FULL_ACKNOWLEDGEMENT) {
            transfer.onFullAcknowledgement(header.id());
        } else if (command == MultipartFlyweight.ABORT && abort.id() == transfer.id) {
            transfer.onAbort(abort);
        } else if (command == MultipartFlyweight.MANIFEST_ANSWER && transfer instanceof OutgoingFile file) {
            file.onAnswer(answer);
        }
    }
}
