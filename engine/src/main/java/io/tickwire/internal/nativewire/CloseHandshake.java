package io.tickwire.internal.nativewire;

import io.tickwire.CloseReason;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.session.CloseFrame;
import io.tickwire.codec.session.FinalFrame;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.KickFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.support.Time;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The exchange of close frames. An end that has sent everything says so, and repeats it while its peer drains. An end
 * that is gone says that instead: in answer to whatever still comes, and unasked while its peer may not know.
 */
final class CloseHandshake {
    private static final byte[] NO_REASON = {};

    private static final long MIN_REPEAT_NS = 25 * Time.MILLISECOND_NS;
    private static final long MAX_REPEAT_NS = 500 * Time.MILLISECOND_NS;
    /** What an address that is not proven may be sent for each byte from it, as in RFC 9000, section 8. */
    private static final int AMPLIFICATION = 3;
    /** Covers all of a close's datagram but the reason. */
    private static final int OVERHEAD_BYTES = 64;

    private final boolean sendsFinal;
    private final boolean confirmed;
    private @Nullable Integer peerKickCode;
    private @Nullable Integer kickCode;
    private boolean saidDrained;
    private long repeatNs = Time.NEVER;
    private long repeatGapNs;
    private int unprovenCreditBytes;
    private @Nullable String peerReason;
    private boolean peerGone;
    private int peerFinalFlags;
    private byte[] reason = NO_REASON;
    private long dueNs;

    CloseHandshake(Capabilities agreed) {
        sendsFinal = agreed.has(Capabilities.FINAL_FRAME);
        confirmed = agreed.has(Capabilities.CONFIRMED_CLOSE);
    }

    void onPeerClose(String text, boolean gone) {
        peerReason = text;
        peerGone |= gone;
    }

    void onPeerKick(int code) {
        peerKickCode = code;
    }

    /** Returns the ending that the peer's kick asks for, or null if there was none. */
    @Nullable
    CloseReason peerKick() {
        return peerKickCode == null || peerReason == null
                ? null
                : new CloseReason(CloseReason.Cause.KICKED, peerReason, false, peerKickCode);
    }

    /** Reads an authentic datagram that came after the end, in which only the peer's own end matters. */
    void onLateDatagram(DirectBuffer buffer, int end) {
        for (int at = SessionHeader.BYTES; at < end; at += Frames.length(buffer, at, end)) {
            peerGone |= Frames.type(buffer, at) == Frames.CLOSE && CloseFrame.isGone(buffer, at);
        }
    }

    /** Counts a datagram from an address that is not proven, and tells whether a close may now be sent there. */
    boolean earnsAnswer(int datagramBytes) {
        unprovenCreditBytes += AMPLIFICATION * datagramBytes;
        boolean earned = unprovenCreditBytes >= OVERHEAD_BYTES + reason.length;
        unprovenCreditBytes = earned ? 0 : unprovenCreditBytes;
        return earned;
    }

    /** Tells whether the peer is gone unasked, and repeats that until it is answered. */
    boolean owesConfirmation() {
        return confirmed && peerGone && !saidDrained;
    }

    /** Tells whether the peer will say that it has learnt of this end's going, and has yet to. */
    boolean awaitsConfirmation() {
        return confirmed && repeatNs() != Time.NEVER;
    }

    /** Has the close repeated unasked, unless the peer is closing too, and so asks by itself. */
    void startRepeats(long answerTimeoutNs, long nowNs) {
        if (peerReason == null) {
            repeatGapNs = Math.max(MIN_REPEAT_NS, answerTimeoutNs);
            repeatNs = nowNs + repeatGapNs;
        }
    }

    long repeatNs() {
        return peerGone ? Time.NEVER : repeatNs;
    }

    /** Tells whether a repeat is due, and if so schedules the next. */
    boolean takeRepeat(long nowNs) {
        if (nowNs < repeatNs()) {
            return false;
        }
        repeatGapNs = Math.min(repeatGapNs + repeatGapNs / 2, MAX_REPEAT_NS);
        repeatNs = nowNs + repeatGapNs;
        return true;
    }

    void onPeerFinal(int flags) {
        peerFinalFlags = flags;
    }

    /** Returns the peer's reason for closing, or null if it has not. */
    @Nullable
    String peerReason() {
        return peerReason;
    }

    boolean isPeerGone() {
        return peerGone;
    }

    int peerFinalFlags() {
        return peerFinalFlags;
    }

    /** Returns the earliest time for the next close frame. */
    long dueNs() {
        return dueNs;
    }

    void setReason(CloseReason why) {
        String text = switch (why.cause()) {
            // An exception's text may hold the game's secrets, so the peer gets only the cause.
            case HANDLER_FAILED, INTERNAL_ERROR -> new CloseReason(why.cause(), "", false).toString();
            case KICKED, REDIRECTED -> why.text();
            default ->
                why.cause() == CloseReason.Cause.CLOSED || peerReason != null
                        ? why.text()
                        : new CloseReason(why.cause(), why.text(), false).toString();
        };
        reason = CloseFrame.encodeReason(text);
        kickCode = confirmed && !peerGone && why.cause() == CloseReason.Cause.KICKED ? why.code() : null;
    }

    void writeDrained(DatagramBuilder out, long nowNs) {
        saidDrained = true;
        dueNs = nowNs + out.path().answerTimeoutNs();
        out.add(CloseFrame.write(out.buffer, out.position, false, reason));
    }

    void writeGone(DatagramBuilder out, int finalFlags, long nextBlock, long nowNs) {
        dueNs = nowNs + out.path().rtt.smoothedNs() / 2;
        if (sendsFinal) {
            out.add(FinalFrame.write(out.buffer, out.position, finalFlags, nextBlock));
        }
        if (kickCode != null) {
            out.add(KickFrame.write(out.buffer, out.position, kickCode));
        }
        out.add(CloseFrame.write(out.buffer, out.position, true, reason));
    }
}
