package io.tickwire.internal.nativewire.handshake;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Limits;
import io.tickwire.Timing;
import io.tickwire.codec.handshake.AnswerBody;
import io.tickwire.codec.handshake.Greeting;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Translates between the engine's types and the bodies of handshake messages. */
final class HandshakeBodies {
    /** The wire codes of refusals, from 1. Only add at the end. */
    private static final List<Cause> REFUSALS = List.of(
            Cause.REFUSED,
            Cause.SERVER_FULL,
            Cause.INCOMPATIBLE,
            Cause.TOKEN_REQUIRED,
            Cause.TOKEN_EXPIRED,
            Cause.TOKEN_REUSED,
            Cause.TOKEN_FORGED,
            Cause.TOKEN_WRONG_SERVER);

    private HandshakeBodies() {}

    static CloseReason reason(Cause cause, String text) {
        return new CloseReason(cause, text, false);
    }

    static AnswerBody.Refusal refusal(CloseReason reason, byte[] protocol) {
        return new AnswerBody.Refusal(Math.max(0, REFUSALS.indexOf(reason.cause())) + 1, reason.text(), protocol);
    }

    static Cause causeOf(AnswerBody.Refusal refusal) {
        return refusal.code() <= REFUSALS.size() ? REFUSALS.get(refusal.code() - 1) : Cause.REFUSED;
    }

    static Greeting greeting(int connectionId, Terms terms) {
        return new Greeting(connectionId, terms.maxMessageBytes(), terms.windowBlocks(), terms.idleTimeoutNs());
    }

    static Terms termsOf(Greeting greeting) {
        return new Terms(greeting.maxMessageBytes(), greeting.windowBlocks(), greeting.idleTimeoutNs());
    }

    /** Returns why a peer's terms cannot be worked with, or null. */
    static @Nullable CloseReason reasonToRefuse(Greeting greeting, String peer) {
        try {
            Limits.MAX_MESSAGE_BYTES.check(greeting.maxMessageBytes());
            Limits.WINDOW_BLOCKS.check(greeting.windowBlocks());
            Timing.IDLE_TIMEOUT.check(Duration.ofNanos(greeting.idleTimeoutNs()));
            return null;
        } catch (IllegalArgumentException e) {
            return reason(Cause.INCOMPATIBLE, "the " + peer + "'s " + e.getMessage());
        }
    }
}
