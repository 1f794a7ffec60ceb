package io.tickwire.tools.proxy;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.sim.LiveLink;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class LossPatternTest {
    private static final InetSocketAddress ADDRESS = new InetSocketAddress(InetAddress.getLoopbackAddress(), 7777);

    @Test
    void shouldLoseRarelyExceptInEveryEighthSecond() {
        int[] lost = lostOf10000InEachSecond(LossPattern.SPELLS);

        assertThat(IntStream.range(0, lost.length).filter(second -> lost[second] > 40))
                .containsExactly(7, 15);
        assertThat(lost[0]).isBetween(5, 40);
        assertThat(lost[7]).isBetween(900, 1150);
    }

    @Test
    void shouldHaveNoSpellsWhenSteady() {
        assertThat(IntStream.of(lostOf10000InEachSecond(LossPattern.steady(0.05))))
                .allMatch(lost -> lost > 400 && lost < 600);
    }

    @Test
    void shouldRoundUpToWholePeriodsOnlyWithSpells() {
        assertThat(LossPattern.SPELLS.roundUpToPeriods(ofSeconds(3))).hasSeconds(8);
        assertThat(LossPattern.SPELLS.roundUpToPeriods(ofSeconds(8))).hasSeconds(8);
        assertThat(LossPattern.SPELLS.roundUpToPeriods(ofSeconds(9))).hasSeconds(16);
        assertThat(LossPattern.steady(0.05).roundUpToPeriods(ofSeconds(3))).hasSeconds(3);
    }

    private static int[] lostOf10000InEachSecond(LossPattern pattern) {
        LiveLink live = new LiveLink(1, 0, datagram -> {});
        pattern.applyTo(live.link(), 2);
        UnsafeBuffer payload = new UnsafeBuffer(new byte[1]);
        int[] lost = new int[16];
        for (int i = 0; i < lost.length * 10_000; i++) {
            long nowNs = MICROSECONDS.toNanos(100L * i);
            live.offer(nowNs, ADDRESS, ADDRESS, payload, 0, 1);
            lost[i / 10_000] += 1 - live.poll(nowNs);
        }
        return lost;
    }
}
