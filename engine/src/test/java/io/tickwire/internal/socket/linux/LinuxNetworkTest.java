package io.tickwire.internal.socket.linux;

import static io.tickwire.internal.socket.Rig.filled;
import static io.tickwire.internal.socket.Rig.route;
import static io.tickwire.internal.socket.Rig.send;
import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static io.tickwire.internal.support.Time.SECOND_NS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Datagram.Stamp;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.socket.Rig;
import io.tickwire.internal.socket.Rig.Arrival;
import io.tickwire.internal.socket.linux.Libc.Function;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.system.Networks;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledIf("io.tickwire.internal.socket.Paths#hasLinux")
class LinuxNetworkTest {
    private final FaultyLibc libc = new FaultyLibc();
    private Rig rig;
    private Route route;

    @BeforeEach
    void open() throws IOException {
        rig = new Rig((counters, log) -> new LinuxNetwork(Settings.DEFAULTS, counters, log, libc));
        route = route(rig.bind(), rig.bind());
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void shouldSendABurstInOneCallAndMarkWhatTheKernelMerged() {
        List<Arrival> arrivals = burst(40, 1_200);
        assertThat(libc.calls(Function.SENDMMSG)).isEqualTo(2); // The first is the check at start-up.
        assertThat(rig.counter("socket_gso_datagrams")).isEqualTo(40);
        assertThat(rig.counter("socket_gro_datagrams")).isEqualTo(40);
        assertThat(arrivals.subList(1, 40)).extracting(Arrival::stamp).containsOnly(Stamp.MERGED);
    }

    @Test
    void shouldStampADatagramWhenItArrivesAndNotWhenItIsRead() throws InterruptedException {
        awaitKernelStamps();
        long beforeNs = System.nanoTime();
        send(route, new byte[1]);
        rig.network.flush();
        long afterNs = System.nanoTime();
        Thread.sleep(20);
        Arrival arrival = rig.take(1).get(0);
        assertThat(arrival.stamp()).isEqualTo(Stamp.KERNEL);
        assertThat(arrival.arrivalNs()).isBetween(beforeNs - MILLISECOND_NS, afterNs + 10 * MILLISECOND_NS);
    }

    @ParameterizedTest
    @ValueSource(longs = {3_600, -3_600})
    void shouldDistrustStampsFromBeforeAJumpOfTheWallClock(long seconds) throws InterruptedException {
        awaitKernelStamps();
        send(route, new byte[1]);
        rig.network.flush();
        libc.wallClockShiftSeconds = seconds;
        Arrival arrival = rig.take(1).get(0);
        assertThat(arrival.stamp()).isEqualTo(Stamp.READ);
        assertThat(System.nanoTime() - arrival.arrivalNs()).isBetween(0L, 60 * SECOND_NS);
    }

    @ParameterizedTest
    @ValueSource(ints = {Abi.EIO, Abi.EINVAL, Abi.EMSGSIZE})
    void shouldLoseNothingWhenSegmentationIsRefusedInMidRun(int error) {
        burst(10, 1_200);
        libc.fail(Function.SENDMMSG, error, 1);
        burst(10, 1_200);
        burst(10, 1_200);
        assertThat(rig.counter("socket_gso_refusals")).isEqualTo(1);
        assertThat(rig.counter("socket_gso_datagrams")).isEqualTo(10);
        assertThat(rig.counter("socket_send_errors")).isZero();
        burst(10, 600);
        assertThat(rig.counter("socket_gso_datagrams")).isEqualTo(error == Abi.EIO ? 10 : 20);
    }

    @Test
    void shouldKeepARefusalOfRunsToItsHostAndForAWhile() throws IOException {
        Route narrow = route;
        libc.fail(Function.SENDMMSG, Abi.EIO, 1);
        burst(10, 100);
        route = route(narrow.socket(), rig.bind("127.0.0.2", false));
        burst(10, 100);
        assertThat(rig.counter("socket_gso_datagrams")).isEqualTo(10);

        route = narrow;
        for (int kept = 0; kept < SegmentLimits.LIFETIME_DATAGRAMS; kept += 32) {
            burst(33, 100);
        }
        assertThat(rig.counter("socket_gso_datagrams")).isEqualTo(10);
        burst(10, 100);
        assertThat(rig.counter("socket_gso_datagrams")).isEqualTo(20);
    }

    @Test
    void shouldTouchDontFragmentOnlyWhenALargeDatagramWantsTheOtherSetting() {
        int before = libc.calls(Function.SETSOCKOPT);
        for (int i = 0; i < 10; i++) {
            route.dontFragment = true;
            burst(2, 1_400);
            route.dontFragment = false;
            burst(2, 100);
        }
        assertThat(libc.calls(Function.SETSOCKOPT)).isEqualTo(before);
        burst(10, 1_400);
        assertThat(libc.calls(Function.SETSOCKOPT)).isEqualTo(before + 1);
    }

    @Test
    void shouldWorkOnAKernelThatRefusesEveryOption() throws IOException {
        libc.fail(Function.SETSOCKOPT, Abi.EINVAL, Integer.MAX_VALUE);
        route = route(rig.bind(), rig.bind());
        assertThat(burst(10, 1_200)).extracting(Arrival::stamp).containsOnly(Stamp.READ);
        assertThat(rig.counter("socket_gso_datagrams")).isZero();
        assertThat(route.socket().canForbidFragments(route.remote)).isFalse();
    }

    @Test
    void shouldNotRelyOnControlMessagesThatASandboxAcceptsAndIgnores() throws IOException {
        assertThat(KernelFeatures.tryOut(libc)).isEqualTo(new KernelFeatures(true, true));
        libc.ignoresControlMessages = true;
        try (Rig automatic = new Rig((counters, log) -> Networks.open(Settings.DEFAULTS, counters, log, () -> libc))) {
            assertThat(automatic.network.path()).isEqualTo(Sockets.Path.PORTABLE);
        }
        close();
        open();
        burst(10, 1_200);
        assertThat(rig.counter("socket_gso_datagrams") + rig.counter("socket_gso_refusals"))
                .isZero();
        rig.bind("0.0.0.0", true);
        assertThat(rig.warnings).anyMatch(warning -> warning.contains("replies may come from the wrong one"));
    }

    @Test
    void shouldStartUnderAnEmulatorThatAnswersAnEmptyReadByItself() throws IOException {
        libc.answersEmptyReads = true;
        close();
        open();
        burst(10, 100);
    }

    @Test
    void shouldGoOnOneByOneWhenBatchCallsAreRefusedInMidRun() {
        libc.fail(Function.SENDMMSG, Abi.ENOSYS, Integer.MAX_VALUE);
        libc.fail(Function.RECVMMSG, Abi.ENOSYS, Integer.MAX_VALUE);
        burst(70, 1_000);
        assertThat(libc.calls(Function.SENDMSG)).isPositive();
        assertThatThrownBy(this::open).hasMessageContaining("RECVMMSG is refused");
    }

    @Test
    void shouldKeepWhatAFullSocketRefusedAndTakeNoMore() {
        send(route, filled(10, 1));
        libc.fail(Function.SENDMMSG, Abi.EAGAIN, 2);
        rig.network.flush();
        assertThat(send(route, filled(10, 2))).isFalse();
        assertThat(send(route, filled(10, 3))).isTrue();
        assertThat(rig.take(2)).extracting(Arrival::bytes).containsExactly(filled(10, 1), filled(10, 3));
        assertThat(rig.counter("socket_send_buffer_full")).isEqualTo(1);
    }

    @Test
    void shouldUntieASocketAfterAnErrorAndStillSendTheRestOfTheBatch() throws IOException {
        route.socket().connect(route.remote.toSocketAddress());
        send(route, new byte[1]);
        send(route, new byte[2]);
        libc.fail(Function.SENDMMSG, Abi.EINVAL, 1);
        assertThat(rig.take(1).get(0).bytes()).hasSize(2);
        send(route(rig.bind(), route.socket()), new byte[3]);
        assertThat(rig.take(1).get(0).bytes()).hasSize(3);
    }

    @Test
    void shouldCountReceiveErrorsAndLoseNothing() {
        libc.fail(Function.RECVMMSG, Abi.ENOBUFS, 5);
        burst(3, 100);
        assertThat(rig.counter("socket_receive_errors")).isEqualTo(5);
    }

    /** The kernel turns stamping on a moment after the first socket asks for it. */
    private void awaitKernelStamps() throws InterruptedException {
        Thread.sleep(50);
        for (int i = 0; i < 20; i++) {
            burst(1, 1);
        }
    }

    private List<Arrival> burst(int count, int length) {
        List<byte[]> sent =
                IntStream.range(0, count).mapToObj(i -> filled(length, i)).toList();
        sent.forEach(bytes -> assertThat(send(route, bytes)).isTrue());
        List<Arrival> arrivals = rig.take(count);
        assertThat(arrivals).extracting(Arrival::bytes).containsExactlyElementsOf(sent);
        return arrivals;
    }

    private static final class FaultyLibc extends Libc {
        private final int[] calls = new int[Function.values().length];
        private final int[] errors = calls.clone();
        private final int[] failuresLeft = calls.clone();
        long wallClockShiftSeconds;
        boolean ignoresControlMessages;
        boolean answersEmptyReads;

        void fail(Function function, int error, int times) {
            errors[function.ordinal()] = error;
            failuresLeft[function.ordinal()] = times;
        }

        int calls(Function function) {
            return calls[function.ordinal()];
        }

        @Override
        int call(Function function, long a, long b, long c, long d, long e) {
            calls[function.ordinal()]++;
            if (failuresLeft[function.ordinal()] > 0) {
                failuresLeft[function.ordinal()]--;
                return -errors[function.ordinal()];
            }
            if (answersEmptyReads
                    && function == Function.RECVMMSG
                    && new UnsafeBuffer(b, Abi.MMSG_BYTES).getLong(Abi.MSG_IOV_COUNT) == 0) {
                return 1;
            }
            if (ignoresControlMessages && (function == Function.SENDMSG || function == Function.SENDMMSG)) {
                for (int i = 0; i < (function == Function.SENDMSG ? 1 : c); i++) {
                    new UnsafeBuffer(b + (long) i * Abi.MMSG_BYTES, Abi.MMSG_BYTES).putLong(Abi.MSG_CONTROL_LENGTH, 0);
                }
            }
            int result = super.call(function, a, b, c, d, e);
            if (function == Function.CLOCK_GETTIME) {
                UnsafeBuffer time = new UnsafeBuffer(b, Abi.TIMESPEC_BYTES);
                time.putLong(Abi.TIMESPEC_SECONDS, time.getLong(Abi.TIMESPEC_SECONDS) + wallClockShiftSeconds);
            }
            return result;
        }
    }
}
