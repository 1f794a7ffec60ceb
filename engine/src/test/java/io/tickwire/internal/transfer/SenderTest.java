package io.tickwire.internal.transfer;

import static io.tickwire.internal.transfer.Script.take;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.codec.multipart.AbortFlyweight;
import io.tickwire.internal.transfer.common.ReceiverCredit;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.AbortReason.Cause;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferSettings;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real sender, and a receiver that says only what each test has it say. */
class SenderTest {
    private static final int TYPE = 7;

    private final Wire wire = new Wire(1);
    private final Wire.Node sender = wire.node(b -> b.set(TransferSettings.SEGMENT_BYTES, Script.SEGMENT_BYTES));
    private final Wire.Pipe out = sender.connect(wire.node());
    private final Outcome outcome = new Outcome();
    private Transfer transfer;
    private int id;

    @BeforeEach
    void sendFiveSegments() {
        out.recording = true;
        out.drop = packet -> true;
        transfer = sender.carrier.send(out, TYPE, Outcome.payload(450), outcome);
        wire.run(1);
        id = Script.header(out.sent.get(0)).id();
        assertThat(take(out)).containsExactly("segment 0", "segment 1", "segment 2", "segment 3", "segment 4");
    }

    @Test
    void shouldSendEverySegmentWithoutWaitingAndThenWait() {
        assertThat(after(99)).isEmpty();
    }

    @Test
    void shouldResendOneSegmentPerTimeoutUntilAnswered() {
        assertThat(after(350)).containsExactly("segment 4", "segment 4", "segment 4");
    }

    @Test
    void shouldResendTheRestOnceTheResendIsAcknowledgedAndThenWaitAgain() {
        assertThat(after(120)).containsExactly("segment 4");
        acknowledge(1, 4);
        assertThat(after(1)).containsExactly("segment 0", "segment 2", "segment 3");
        assertThat(after(99)).isEmpty();
        assertThat(after(1)).containsExactly("segment 3");
    }

    @Test
    void shouldResendNothingMoreWhenTheReceiverWasOnlyLate() {
        assertThat(after(120)).containsExactly("segment 4");
        acknowledge(0, 1);
        assertThat(after(90)).isEmpty();
    }

    @Test
    void shouldResendAHoleOnceWithoutWaitingForTheTimeout() {
        wire.run(20);
        for (int i = 0; i < 5; i++) {
            acknowledge(0, 2, 3, 4);
        }
        assertThat(after(6)).containsExactly("segment 1");
        acknowledge(0, 2, 3, 4);
        assertThat(after(90)).isEmpty();
        assertThat(transfer.transferredBytes()).isEqualTo(350);
    }

    @Test
    void shouldNotResendAHoleThatFillsWithinTheReorderingAllowance() {
        wire.run(20);
        acknowledge(0, 2, 3);
        wire.run(3);
        acknowledge(0, 1, 2, 3);
        assertThat(after(90)).isEmpty();
    }

    @Test
    void shouldKeepWithinTheCredit() {
        wire.run(20);
        out.back.deliver(Script.acknowledgement(TYPE, id, 0, 4));
        assertThat(after(50)).isEmpty();
        out.back.deliver(Script.acknowledgement(TYPE, id, 200, 4));
        assertThat(after(1)).containsExactly("segment 0", "segment 1");
    }

    @Test
    void shouldStartAtOnceBesideATransferThatHasFilledTheFirstCredit() {
        sender.carrier.send(out, TYPE + 1, Outcome.payload(2 * ReceiverCredit.INITIAL_BYTES), new Outcome());
        assertThat(after(5)).hasSizeLessThan(ReceiverCredit.INITIAL_BYTES / Script.SEGMENT_BYTES + 1);
        sender.carrier.send(out, TYPE + 2, Outcome.payload(450), new Outcome());
        assertThat(after(5)).containsExactly("segment 0");
    }

    @Test
    void shouldCompleteOnlyOnTheFullAcknowledgementAndAskUntilItComes() {
        acknowledge(0, 1, 2, 3, 4, 5, 900);
        assertThat(after(101)).containsExactly("segment 4");
        assertThat(transfer.isDone()).isFalse();
        out.back.deliver(Script.fullAcknowledgement(TYPE, id));
        out.back.deliver(Script.fullAcknowledgement(TYPE, id));
        outcome.assertCompleted();
        assertThat(after(500)).isEmpty();
    }

    @Test
    void shouldIgnoreAnswersToOtherTransfers() {
        out.back.deliver(Script.fullAcknowledgement(TYPE, id - 1));
        out.back.deliver(Script.fullAcknowledgement(TYPE + 1, id));
        out.back.deliver(Script.acknowledgement(TYPE, id + 1, 1000, 0, 1));
        out.back.deliver(Script.abort(TYPE, id - 1, AbortFlyweight.FROM_RECEIVER, Cause.REFUSED));
        out.back.deliver(Script.abort(TYPE, id, 0, Cause.CANCELLED));
        assertThat(transfer.isDone()).isFalse();
        assertThat(transfer.transferredBytes()).isZero();
    }

    @Test
    void shouldRepeatAnAbortUntilItIsConfirmed() {
        transfer.abort("bored");
        assertThat(after(250)).containsExactly("abort CANCELLED", "abort CANCELLED", "abort CANCELLED");
        confirmAbort();
        assertThat(outcome.assertAborted(Cause.CANCELLED)).isEqualTo(new AbortReason(Cause.CANCELLED, "bored", false));
        assertThat(after(500)).isEmpty();
    }

    @Test
    void shouldCompleteWhenItsAbortCameTooLate() {
        transfer.abort("bored");
        wire.run(1);
        out.back.deliver(Script.fullAcknowledgement(TYPE, id));
        outcome.assertCompleted();
    }

    @Test
    void shouldConfirmTheReceiversAbortOnce() {
        out.back.deliver(Script.abort(TYPE, id, AbortFlyweight.FROM_RECEIVER, Cause.REFUSED));
        out.back.deliver(Script.abort(TYPE, id, AbortFlyweight.FROM_RECEIVER, Cause.REFUSED));
        assertThat(after(500)).containsExactly("confirm abort");
        assertThat(outcome.assertAborted(Cause.REFUSED)).isEqualTo(new AbortReason(Cause.REFUSED, "why", true));
    }

    @Test
    void shouldAbortTheTransferBeforeWhenANewOneOfItsTypeStarts() {
        Outcome second = new Outcome();
        sender.carrier.send(out, TYPE, Outcome.payload(500), second);
        sender.carrier.send(out, TYPE, Outcome.payload(1), new Outcome());
        assertThat(after(1)).containsExactly("abort SUPERSEDED");
        second.assertAborted(Cause.SUPERSEDED);
        confirmAbort();
        wire.run(1);
        outcome.assertAborted(Cause.SUPERSEDED);
        assertThat(Script.header(out.sent.get(0)).id() - id).isPositive();
        assertThat(take(out)).containsExactly("segment 0");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shouldGiveUpOnASilentPeer(boolean aborting) {
        if (aborting) {
            transfer.abort("");
        }
        wire.finish(outcome);
        outcome.assertAborted(aborting ? Cause.CANCELLED : Cause.TIMED_OUT);
        assertThat(wire.elapsedMs()).isBetween(30_000L, 30_010L);
    }

    private void confirmAbort() {
        int flags = AbortFlyweight.FROM_RECEIVER | AbortFlyweight.CONFIRMATION;
        out.back.deliver(Script.abort(TYPE, id, flags, Cause.CANCELLED));
    }

    private void acknowledge(int... segments) {
        out.back.deliver(Script.acknowledgement(TYPE, id, 1 << 20, segments));
    }

    private List<String> after(int milliseconds) {
        wire.run(milliseconds);
        return take(out);
    }
}
