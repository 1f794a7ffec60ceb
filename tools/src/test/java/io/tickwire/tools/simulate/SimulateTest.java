package io.tickwire.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimHost;
import io.tickwire.tools.Shell;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SimulateTest {
    @Test
    void shouldBreakNoRuleInTwoHundredWorlds() {
        Shell shell = Shell.run("simulate --seed 1 --count 200");
        assertThat(shell.out()).startsWith("200 worlds from seed 1: 0 failed");
        assertThat(shell.status()).isZero();
    }

    @Test
    void shouldReplayASeedByteForByte() {
        List<Long> first =
                LongStream.range(0, 6).map(SimulateTest::fingerprint).boxed().toList();
        assertThat(first).doesNotHaveDuplicates();
        assertThat(LongStream.range(0, 6).map(SimulateTest::fingerprint)).isEqualTo(first);
    }

    @Test
    void shouldTellTheStoryOfOneWorld() {
        assertThat(Shell.run("simulate --seed 7 --trace").out()).contains("dials", "the network heals", "1 worlds");
    }

    @Test
    void shouldRefuseACountOfZero() {
        assertThat(Shell.run("simulate --count 0").status()).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void shouldNoticeAPlantedFault(PlantedFault fault) {
        assertThat(isBroken(fault.rule, seed -> new World(seed, line -> {}, fault::plantIn)))
                .isTrue();
    }

    @Test
    void shouldNoticeAServerThatAmplifies() {
        assertThat(isBroken(Rule.AMPLIFICATION, seed -> {
                    World world = sound(seed);
                    SimHost server = world.nodes.get(0).host;
                    RawSocket loud = server.rawSocket(0);
                    server.downlink().tap(datagram -> loud.send(datagram.from(), new byte[4 * datagram.length()]));
                    return world;
                }))
                .isTrue();
    }

    @Test
    void shouldNoticeALoopThatNeverRests() {
        assertThat(isBroken(Rule.NO_BUSY_LOOP, seed -> {
                    World world = sound(seed);
                    world.sim.every(Duration.ofNanos(1000), () -> {});
                    return world;
                }))
                .isTrue();
    }

    private static boolean isBroken(Rule rule, Function<Long, World> worlds) {
        return LongStream.range(0, 20)
                .anyMatch(seed -> worlds.apply(seed)
                        .run()
                        .filter(found -> found.rule() == rule)
                        .isPresent());
    }

    private static World sound(long seed) {
        return new World(seed, line -> {}, UnaryOperator.identity());
    }

    private static long fingerprint(long seed) {
        World world = sound(seed);
        assertThat(world.run()).isEmpty();
        return world.fingerprint();
    }
}
