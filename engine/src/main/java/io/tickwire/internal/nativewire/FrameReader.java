package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.AckFrame;
import io.tickwire.codec.session.CloseFrame;
import io.tickwire.codec.session.CreditFrame;
import io.tickwire.codec.session.FinalFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.KickFrame;
import io.tickwire.codec.session.NakFrame;
import io.tickwire.codec.session.PathFrame;
import io.tickwire.codec.session.ReportFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.codec.session.UnreadFrame;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.nativewire.datagram.Pieces;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Passes each frame of an authentic, well-formed datagram to the mechanism that it is for. */
final class FrameReader {
    private final DataReader data;
    private final Feedback feedback;
    private final LossRecovery recovery;
    private final SendWindow window;
    private final SendChannels outgoing;
    private final PathValidator validator;
    private final CloseHandshake close;
    private final UnreadReports unread;
    private final RedirectFrames redirects;
    private final Counters counters;

    private final int maxDatagramBytes;
    private final Supplier<ParityReader> newParity;
    // Each is made when the peer first sends what needs it.
    private @Nullable Pieces pieces;
    private @Nullable ParityReader parity;

    // About the datagram in hand.
    private boolean alreadyRecovered;
    /** The offset of its first block frame, or 0. */
    private int firstBlockOffset;

    private boolean eliciting;
    private boolean refused;
    private boolean noRoom;
    private boolean hadNak;
    private boolean hadData;

    FrameReader(
            DataReader data,
            Feedback feedback,
            LossRecovery recovery,
            SendWindow window,
            SendChannels outgoing,
            PathValidator validator,
            CloseHandshake close,
            UnreadReports unread,
            RedirectFrames redirects,
            Counters counters,
            int maxDatagramBytes,
            Supplier<ParityReader> newParity) {
        this.maxDatagramBytes = maxDatagramBytes;
        this.newParity = newParity;
        this.data = data;
        this.feedback = feedback;
        this.recovery = recovery;
        this.window = window;
        this.outgoing = outgoing;
        this.validator = validator;
        this.close = close;
        this.unread = unread;
        this.redirects = redirects;
        this.counters = counters;
    }

    void read(NetworkPath path, Datagram datagram, int end, long counter, long nowNs) {
        if (Frames.type(datagram.buffer, SessionHeader.BYTES) == Frames.PIECE) {
            onPiece(path, datagram, counter, nowNs);
            return;
        }
        readFrames(path, datagram, end, counter, nowNs);
        feedback.onDatagram(path, datagram, counter, eliciting, refused, nowNs);
    }

    /** No piece is acknowledged until all are here and their frame has been taken. */
    private void onPiece(NetworkPath path, Datagram datagram, long counter, long nowNs) {
        hadData = true;
        Pieces parts = pieces == null ? new Pieces(maxDatagramBytes) : pieces;
        pieces = parts;
        if (!parts.add(datagram, counter)) {
            return;
        }
        Datagram whole = parts.whole;
        if (!Frames.areWellFormed(whole.buffer, SessionHeader.BYTES, whole.length())) {
            counters.increment(Count.DROPPED_MALFORMED);
            return;
        }
        readFrames(path, whole, whole.length(), parts.firstCounter(), nowNs);
        for (int i = 0; i < parts.count(); i++) {
            feedback.onDatagram(path, datagram, parts.firstCounter() + i, eliciting, refused, nowNs);
        }
    }

    private void readFrames(NetworkPath path, Datagram datagram, int end, long counter, long nowNs) {
        alreadyRecovered = parity != null && parity.wasRecovered(counter);
        firstBlockOffset = 0;
        eliciting = false;
        refused = false;
        noRoom = false;
        hadNak = false;
        hadData = false;
        for (int offset = SessionHeader.BYTES; offset < end; offset += Frames.length(datagram.buffer, offset, end)) {
            if (!readFrame(path, datagram, offset, counter, nowNs)) {
                counters.increment(Count.DROPPED_INVALID_FRAME);
            }
        }
        if (hadData) {
            feedback.onData(nowNs);
        }
        if (noRoom) {
            feedback.onNoRoom(counter);
        }
        if (SessionHeader.has(datagram.buffer, SessionHeader.COVERED)) {
            parity().decoder.onSymbol(datagram.buffer, end, counter);
        }
        if (parity != null) {
            parity.deliver(datagram.arrivalNs, path.rtt, nowNs);
        }
    }

    private ParityReader parity() {
        if (parity == null) {
            parity = newParity.get();
        }
        return parity;
    }

    boolean holdsParity() {
        return parity != null && !parity.decoder.isEmpty();
    }

    void forgetParity() {
        if (parity != null) {
            parity.decoder.clear();
        }
    }

    /** Tells whether the last datagram carried data. */
    boolean hadData() {
        return hadData;
    }

    /** Returns false for a frame that speaks of something that does not exist. */
    private boolean readFrame(NetworkPath path, Datagram datagram, int offset, long counter, long nowNs) {
        UnsafeBuffer buffer = datagram.buffer;
        int type = Frames.type(buffer, offset);
        if (type == Frames.BLOCK && firstBlockOffset == 0) {
            firstBlockOffset = offset;
        }
        if (alreadyRecovered && Frames.isData(buffer, offset)) {
            eliciting = true;
            return true;
        }
        switch (type) {
            case Frames.BLOCK -> onData(data.onBlock(datagram, offset, true, path.rtt, nowNs));
            case Frames.REPEAT -> {
                if (firstBlockOffset == 0) {
                    onData(DataReader.Outcome.REFUSED);
                    return false;
                }
                onData(data.onRepeat(datagram, offset, firstBlockOffset, path.rtt, nowNs));
            }
            case Frames.PARITY -> {
                eliciting = true;
                parity().decoder.onParity(buffer, offset, counter);
            }
            case Frames.PIECE -> {
                return false;
            }
            case Frames.UNRELIABLE -> onData(data.onUnreliable(datagram, offset, counter));
            case Frames.DROP -> onData(data.onDrop(buffer, offset, path.rtt, nowNs));
            case Frames.ACK, Frames.TIMED_ACK, Frames.LIGHT_ACK -> {
                return onCumulativeAck(buffer, offset, nowNs)
                        && (type == Frames.LIGHT_ACK || recovery.onAck(path, datagram, offset, nowNs));
            }
            case Frames.NAK -> {
                return onNak(buffer, offset, path.rtt, nowNs);
            }
            case Frames.CREDIT -> {
                return onCredit(buffer, offset);
            }
            case Frames.CREDIT_REQUEST -> {
                eliciting = true;
                return data.credit.onRequest(buffer, offset, nowNs);
            }
            case Frames.PING -> {
                eliciting = true;
                feedback.onPing();
            }
            case Frames.REPORT -> {
                feedback.onReport(ReportFrame.ackNumber(buffer, offset), datagram.arrivalNs);
                path.onReport(
                        ReportFrame.arrivalBytesPerSecond(buffer, offset),
                        ReportFrame.capacityBytesPerSecond(buffer, offset),
                        nowNs);
            }
            case Frames.ACK2 -> feedback.onAck2(buffer, offset, path.rtt, datagram.arrivalNs);
            case Frames.CHALLENGE -> validator.onChallenge(PathFrame.nonce(buffer, offset));
            case Frames.RESPONSE -> validator.onResponse(datagram.route, PathFrame.nonce(buffer, offset));
            case Frames.CLOSE ->
                close.onPeerClose(CloseFrame.reason(buffer, offset), CloseFrame.isGone(buffer, offset));
            case Frames.UNREAD -> unread.onPeerReport(UnreadFrame.unreadNs(buffer, offset));
            case Frames.REDIRECT -> {
                eliciting = true;
                return redirects.onPart(buffer, offset);
            }
            case Frames.REDIRECT_RESULT -> eliciting |= redirects.onResult(buffer, offset);
            case Frames.KICK -> close.onPeerKick(KickFrame.code(buffer, offset));
            case Frames.FINAL -> {
                close.onPeerFinal(FinalFrame.flags(buffer, offset));
                data.window.onFinal(FinalFrame.nextBlock(buffer, offset, data.window.next()));
            }
            default -> throw new IllegalStateException("frame type " + type + " passed the check");
        }
        return true;
    }

    private void onData(DataReader.Outcome outcome) {
        eliciting = true;
        hadData = true;
        refused |= outcome != DataReader.Outcome.TAKEN;
        noRoom |= outcome == DataReader.Outcome.NO_ROOM;
    }

    private boolean onCumulativeAck(DirectBuffer buffer, int offset, long nowNs) {
        long nextBlock = AckFrame.nextBlock(buffer, offset, window.first());
        if (nextBlock > window.next()) {
            return false;
        }
        window.acknowledgeBelow(nextBlock, nowNs);
        return true;
    }

    /** A datagram has one NAK, whose ranges ascend, which bounds the work for it by the size of the window. */
    private boolean onNak(DirectBuffer buffer, int offset, RttEstimator rtt, long nowNs) {
        if (hadNak) {
            return false;
        }
        hadNak = true;
        long previousLast = Long.MIN_VALUE;
        for (int i = 0; i < NakFrame.rangeCount(buffer, offset); i++) {
            long first = NakFrame.first(buffer, offset, i, window.first());
            long last = first + NakFrame.blockCount(buffer, offset, i) - 1;
            if (first <= previousLast || last >= window.next()) {
                return false;
            }
            window.onNak(first, last, rtt, nowNs);
            previousLast = last;
        }
        return true;
    }

    private boolean onCredit(DirectBuffer buffer, int offset) {
        eliciting = true;
        int index = CreditFrame.channel(buffer, offset);
        if (index >= data.channels.size()) {
            return false;
        }
        outgoing.onCredit(index, CreditFrame.limit(buffer, offset, outgoing.creditLimit(index)));
        return true;
    }
}
