package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Echoes.onCaller;
import static io.tickwire.internal.socket.Echoes.repeatUntil;
import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.Endpoint;
import io.tickwire.Sockets.Path;
import io.tickwire.Threading;
import io.tickwire.internal.endpoint.EndpointBuilder;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.socket.Paths.OnEachPath;
import io.tickwire.internal.socket.portable.ChannelCalls;
import io.tickwire.internal.socket.portable.PortableNetwork;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.system.SystemHost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Endpoints on real sockets that misbehave. */
class SocketFaultsTest {
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final FaultyCalls calls = new FaultyCalls();

    @OnEachPath
    void shouldServeTheOthersWhenAPlayersSocketVanishes(Path path) throws IOException {
        try (Match match = new Match(onCaller(path), onCaller(path), 9)) {
            try (Endpoint quitter = withFaults().open()) {
                quitter.connect(match.ticket());
                repeatUntil(() -> match.atServer.opened.size() == 10, () -> {
                    quitter.poll(Echoes.players(), 16);
                    match.poll();
                });
                calls.sendsReturnZero = true; // No goodbye: the server's datagrams meet a closed port.
            }
            for (int i = 0; i < 50; i++) {
                match.atServer.opened.get(9).send(Echoes.NUMBERS, new byte[8]);
                match.play(1);
            }
            match.atServer.assertUnharmed();
        }
    }

    @Test
    void shouldCountReceiveErrorsAndCarryOn() {
        calls.failEveryNthReceive = 100;
        try (Match match = new Match(withFaults(), onCaller(Path.PORTABLE), 10)) {
            match.play(500);
            assertThat(match.server.counters().get("socket_receive_errors"))
                    .isEqualTo(calls.receives / 100)
                    .isGreaterThanOrEqualTo(50);
            assertThat(warnings.size()).isBetween(1, 20);
        }
    }

    @Test
    void shouldNotSpinOnASocketThatStaysReadableAndAlwaysFails() throws InterruptedException {
        try (Match match = new Match(withFaults().threading(Threading.OWN_THREAD), onCaller(Path.PORTABLE), 1)) {
            long startNs = System.nanoTime();
            calls.failEveryNthReceive = 1;
            match.atPlayers.sendOneEach();
            match.poll();
            Thread.sleep(100);
            calls.failEveryNthReceive = 0;
            long elapsedMillis = (System.nanoTime() - startNs) / MILLISECOND_NS;
            match.play(1);
            assertThat(match.server.counters().get("socket_receive_errors")).isLessThan(10 * elapsedMillis);
        }
    }

    @Test
    void shouldSurviveSendsThatThrowOrTakeNothing() {
        try (Match match = new Match(withFaults(), onCaller(Path.PORTABLE), 3)) {
            calls.sendsThrow = true;
            match.atPlayers.sendOneEach();
            repeatUntil(() -> match.server.counters().get("socket_send_errors") >= 6, match::poll);
            calls.sendsThrow = false;
            calls.sendsReturnZero = true;
            repeatUntil(() -> match.server.counters().get("socket_send_buffer_full") >= 3, match::poll);
            calls.sendsReturnZero = false;
            match.play(20);
            assertThat(match.atServer.opened).allMatch(player -> player.stats().datagramsLost() == 0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void shouldUntieAClientWhoseLocalAddressStopsWorking(boolean withAnError) {
        try (Match match = new Match(onCaller(Path.PORTABLE), withFaults(), 1)) {
            match.play(5);
            calls.tiedSendsThrow = withAnError;
            calls.tiedSendsVanish = true;
            match.play(5);

            match.atServer.assertUnharmed();
            assertThat(match.atServer.opened).hasSize(1);
        }
    }

    @Test
    void shouldUntieAClientThatHearsNoReply() {
        calls.tiedSendsVanish = true;
        try (Match match = new Match(onCaller(Path.PORTABLE), withFaults(), 1)) {
            match.play(1);

            assertThat(calls.vanished).isPositive();
        }
    }

    @OnEachPath
    void shouldSayThatAPortIsInUse(Path path) {
        try (Endpoint first = onCaller(path).plaintext().listen(Echoes.LOOPBACK)) {
            InetSocketAddress taken = first.localAddress();
            assertThatThrownBy(() -> onCaller(path).plaintext().listen(taken))
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("cannot bind 127.0.0.1:" + taken.getPort() + ": Address already in use");
        }
    }

    private Endpoint.Builder withFaults() {
        return new EndpointBuilder(Echoes.PROTOCOL, this::faultyHost).threading(Threading.CALLER);
    }

    private Host faultyHost() {
        Host real = new SystemHost();
        Log log = (message, cause) -> warnings.add(message);
        return (Host) Proxy.newProxyInstance(
                Host.class.getClassLoader(),
                new Class<?>[] {Host.class},
                (proxy, method, args) -> method.getName().equals("openNetwork")
                        ? new PortableNetwork((Settings) args[0], (Counters) args[1], log, calls)
                        : method.invoke(real, args));
    }

    private static final class FaultyCalls implements ChannelCalls {
        volatile int failEveryNthReceive;
        boolean sendsThrow;
        boolean sendsReturnZero;
        boolean tiedSendsThrow;
        boolean tiedSendsVanish;
        long receives;
        long vanished;

        @Override
        public SocketAddress receive(DatagramChannel channel, ByteBuffer into) throws IOException {
            int period = failEveryNthReceive;
            if (period > 0 && ++receives % period == 0) {
                throw receives / period % 2 == 0 ? new PortUnreachableException() : new SocketException("planted");
            }
            return channel.receive(into);
        }

        @Override
        public int send(DatagramChannel channel, ByteBuffer from, SocketAddress to) throws IOException {
            if (sendsThrow || (tiedSendsThrow && channel.isConnected())) {
                throw new SocketException("Network is unreachable");
            }
            if (tiedSendsVanish && channel.isConnected()) {
                vanished++;
                return from.remaining();
            }
            return sendsReturnZero ? 0 : channel.send(from, to);
        }
    }
}
