package io.tickwire.internal.socket;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class NapsTest {
    private static final long NAP_NS = 200_000;
    private static final int SLEEPS = 100_000;

    private final Naps naps = new Naps();
    private long nowNs;

    /** Returns the share of sleeps that were naps. A wait on the sockets ends with one datagram, after the gap. */
    private double napShare(long gapNs, LongUnaryOperator datagramsInNap) {
        int count = 0;
        for (int i = 0; i < SLEEPS; i++) {
            boolean nap = naps.shouldNap(nowNs);
            count += nap ? 1 : 0;
            nowNs += nap ? NAP_NS : gapNs;
            naps.onReceived(nap ? (int) datagramsInNap.applyAsLong(gapNs) : 1);
        }
        return (double) count / SLEEPS;
    }

    @Test
    void shouldNapUnderHeavyTrafficOnly() {
        assertThat(napShare(200_000, gapNs -> NAP_NS / gapNs)).isZero();
        assertThat(napShare(16_000, gapNs -> NAP_NS / gapNs)).isGreaterThan(0.99);
        assertThat(napShare(1_000_000, gapNs -> 0)).isLessThan(0.001);
    }

    @Test
    void shouldHardlyEverHoldUpAPingPong() {
        assertThat(napShare(20_000, gapNs -> 1)).isLessThan(0.0005);
    }
}
