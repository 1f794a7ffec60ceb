package io.tickwire.internal.nativewire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.codec.session.CloseFrame;
import io.tickwire.codec.session.RedirectFrame;
import io.tickwire.codec.session.RedirectResultFrame;
import io.tickwire.internal.connection.Redirects;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.support.Time;
import java.util.List;
import org.agrona.DirectBuffer;

/**
 * Carries a redirect's ticket to the client, and its result back. Either end has one text to deliver at a time: the
 * server a ticket in parts, and the client a reason in one.
 */
final class RedirectFrames implements FrameSource {
    /** The outcomes on the wire, from 0. Only add at the end. */
    private static final List<Cause> OUTCOMES = List.of(
            Cause.REDIRECTED,
            Cause.REFUSED,
            Cause.SERVER_FULL,
            Cause.INCOMPATIBLE,
            Cause.TOKEN_REQUIRED,
            Cause.TOKEN_EXPIRED,
            Cause.TOKEN_REUSED,
            Cause.TOKEN_FORGED,
            Cause.TOKEN_WRONG_SERVER,
            Cause.UNREACHABLE,
            Cause.CONNECT_TIMED_OUT,
            Cause.WRONG_KEY,
            Cause.DECLINED);

    private static final byte[] NONE = {};
    private static final int PART_BITS = 16;

    private final Redirects redirects;

    /** The number of redirects that have failed. The one under way, or the next, has the serial after it. */
    private int failures;

    private byte[] ticket = NONE;
    private byte[] reason = NONE;
    private int outcome;

    // Each has a bit for each part.
    private int due;
    private int unacknowledged;
    private int missing;

    /** Whether a server awaits a result. */
    private boolean offered;

    RedirectFrames(Redirects redirects) {
        this.redirects = redirects;
    }

    private int serial() {
        return (failures + 1) & 0xFF;
    }

    /** Takes what the application has left to be sent. */
    void collect() {
        if (hasNewOffer()) {
            ticket = requireNonNull(redirects.offer());
            offered = true;
            send(RedirectFrame.partMask(ticket.length));
        }
        CloseReason failure = redirects.takeFailure();
        if (failure != null) {
            failures++;
            ticket = NONE;
            reason = CloseFrame.encodeReason(failure.text());
            outcome = OUTCOMES.indexOf(OUTCOMES.contains(failure.cause()) ? failure.cause() : Cause.DECLINED);
            send(1);
        }
    }

    private boolean hasNewOffer() {
        byte[] offer = redirects.offer();
        return offer != null && offer != ticket;
    }

    private void send(int parts) {
        due = parts;
        unacknowledged = parts;
    }

    /** Tells whether a ticket is on its way, which a close must not overtake. */
    boolean isTicketInFlight() {
        return offered ? unacknowledged != 0 : hasNewOffer();
    }

    /** Takes a part of a ticket, and returns false if no sound server would have sent it. */
    boolean onPart(DirectBuffer buffer, int offset) {
        if (!redirects.canFollow() || RedirectFrame.serial(buffer, offset) != serial()) {
            return redirects.canFollow();
        }
        int ticketBytes = RedirectFrame.ticketBytes(buffer, offset);
        if (ticket.length == 0) {
            ticket = new byte[ticketBytes];
            missing = RedirectFrame.partMask(ticketBytes);
        }
        if (missing != 0 && ticketBytes == ticket.length) {
            RedirectFrame.copyPart(buffer, offset, ticket);
            missing &= ~(1 << RedirectFrame.part(buffer, offset));
            if (missing == 0) {
                redirects.onOffer(new String(ticket, UTF_8));
            }
        }
        return ticketBytes == ticket.length;
    }

    /** Takes a result, and tells whether it asks for an ACK. */
    boolean onResult(DirectBuffer buffer, int offset) {
        int code = RedirectResultFrame.outcome(buffer, offset);
        if (offered && RedirectResultFrame.serial(buffer, offset) == serial()) {
            offered = false;
            send(0);
            if (code == RedirectResultFrame.MOVED) {
                redirects.onMoved();
            } else {
                failures++;
                Cause cause = code < OUTCOMES.size() ? OUTCOMES.get(code) : Cause.DECLINED;
                redirects.onFailed(new CloseReason(cause, RedirectResultFrame.reason(buffer, offset), false));
            }
        }
        return code != RedirectResultFrame.MOVED;
    }

    /** Says that the client has moved, if it has. This goes before every close frame. */
    void writeMoved(DatagramBuilder out) {
        if (redirects.canFollow() && redirects.hasMoved()) {
            out.add(RedirectResultFrame.write(out.buffer, out.position, serial(), RedirectResultFrame.MOVED, NONE));
        }
    }

    @Override
    public long dueNs(long nowNs) {
        return due == 0 ? Time.NEVER : nowNs;
    }

    @Override
    public void write(DatagramBuilder out, long nowNs) {
        for (; due != 0; due &= due - 1) {
            int part = Integer.numberOfTrailingZeros(due);
            if (offered && out.hasRoom(RedirectFrame.length(ticket.length, part))) {
                out.addEliciting(RedirectFrame.write(out.buffer, out.position, serial(), ticket, part));
            } else if (!offered && out.hasRoom(RedirectResultFrame.HEADER_BYTES + reason.length)) {
                out.addEliciting(RedirectResultFrame.write(out.buffer, out.position, failures, outcome, reason));
            } else {
                return;
            }
            out.track(((long) failures << PART_BITS) | (1 << part));
        }
    }

    @Override
    public void onAcknowledged(long token) {
        unacknowledged &= ~partsOf(token);
        due &= unacknowledged;
    }

    @Override
    public void onLost(long token, long counter) {
        due |= partsOf(token) & unacknowledged;
    }

    /** A token of an earlier redirect stands for nothing. */
    private int partsOf(long token) {
        return (token >> PART_BITS) == failures ? (int) token & ((1 << PART_BITS) - 1) : 0;
    }
}
