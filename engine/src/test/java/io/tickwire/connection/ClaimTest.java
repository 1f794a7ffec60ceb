package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Claim;
import io.tickwire.CloseReason;
import io.tickwire.Receipt;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class ClaimTest {
    private final Pair pair = Pair.connect();
    private final Claim claim = Claim.create();

    @Test
    void shouldHoldUpNothingButItsOwnMessage() {
        pair.client.connection.claim(ORDERED, 20, claim);
        IntStream.range(0, 100).forEach(number -> pair.client.send(ORDERED, number, 20));
        pair.runUntilServerHas(100, ofSeconds(1));
        claim.buffer().putBytes(0, pair.client.message(100, 20), 0, 20);
        claim.commit(20);
        pair.runUntilServerHas(101, ofSeconds(1));
        assertThat(pair.server.numbers(ORDERED)).isEqualTo(Pair.upTo(101));
    }

    @Test
    void shouldRefuseASecondThreadAndLeaveTheFirstAlone() {
        pair.client.connection.claim(ORDERED, 0, claim);
        CompletableFuture<Void> second = CompletableFuture.runAsync(() -> {
            try (claim) {
                pair.server.connection.claim(ORDERED, 0, claim);
            }
        });
        assertThatThrownBy(second::join).hasMessageContaining("a claim of its own");
        claim.commit(0);
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.received).hasSize(1);
        assertThat(pair.client.received).isEmpty();
    }

    @Test
    void shouldDeliverAClaimThatWasOpenWhenTheCloseBegan() {
        pair.client.connection.claim(ORDERED, 0, claim);
        pair.client.connection.close("bye");
        pair.sim.runFor(ofSeconds(1));
        claim.commit(0, 7);
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.client.receipts).containsEntry(7L, Receipt.DELIVERED);
        assertThat(pair.server.closes).containsExactly(new CloseReason(CloseReason.Cause.CLOSED_BY_PEER, "bye", false));
    }

    @Test
    void shouldGiveEveryReceiptWhenTheEndpointClosesAroundAClaim() {
        pair.client.connection.claim(ORDERED, 0, claim);
        IntStream.range(1, 100).forEach(number -> pair.client.sendTagged(ORDERED, number, 20, null));
        pair.client.endpoint.close();
        pair.client.endpoint.poll(pair.client, 1000);
        assertThat(pair.client.closes).isEmpty();
        claim.commit(0, 0);
        pair.client.endpoint.poll(pair.client, 1000);
        assertThat(pair.client.receipts).hasSize(100);
        assertThat(pair.client.closes).hasSize(1);
    }

    @Test
    void shouldCloseDespiteAnAbandonedClaimAndSaySo() {
        pair.client.connection.claim(ORDERED, 8, claim);
        pair.client.connection.close("bye");
        pair.client.host.every(ofSeconds(1), () -> pair.client.endpoint.poll(pair.client, 1));
        pair.sim.runFor(ofSeconds(10));
        assertThat(pair.client.closes).containsExactly(new CloseReason(CloseReason.Cause.CLOSED, "bye", true));
        assertThat(pair.client.counter("claims_abandoned")).isOne();
        assertThat(pair.sim.warnings()).singleElement().asString().contains("claim");
        assertThatThrownBy(() -> claim.commit(8)).hasMessageContaining("nothing was sent");
        assertThat(pair.client.endpoint.memoryInUseBytes()).isZero();
    }

    @Test
    void shouldNotLetATalkativePeerPutOffACloseThatWaitsForAClaim() {
        pair.client.connection.claim(ORDERED, 8, claim);
        pair.client.connection.close("bye");
        pair.server.tick(ORDERED, ofSeconds(1), 20);
        pair.client.host.every(ofSeconds(1), () -> pair.client.endpoint.poll(pair.client, 1));
        pair.sim.runFor(ofSeconds(10));
        assertThat(pair.client.closes).containsExactly(new CloseReason(CloseReason.Cause.CLOSED, "bye", true));
    }

    @Test
    void shouldSurviveASourceThatThrowsInTheMiddleOfASend() {
        UnsafeBuffer shrinking = new UnsafeBuffer(new byte[4]) {
            @Override
            public int capacity() {
                return 100;
            }
        };
        assertThatThrownBy(() -> pair.client.connection.send(ORDERED, shrinking, 0, 100))
                .isInstanceOf(IndexOutOfBoundsException.class);
        pair.client.send(ORDERED, 0, 20);
        pair.runUntilServerHas(1, ofSeconds(1));
        assertThat(pair.client.stats().queuedBytes()).isZero();
    }
}
