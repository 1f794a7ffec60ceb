package io.tickwire.gateway;

import static io.tickwire.internal.host.Carriage.UDP;
import static io.tickwire.internal.host.Carriage.WEBSOCKET;
import static io.tickwire.internal.host.Carriage.WEBTRANSPORT;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BoundsTest extends Rig {
    private static final long LATER_NS = 10 * Time.SECOND_NS;

    private final GatewayCounters counters = new GatewayCounters();
    private long nowNs;

    @Test
    void shouldShareOneBoundAmongAllCarriersAndFreeAPlaceWhenItsPlayerLeaves() throws Exception {
        start(Gateway.builder().set(GatewayLimits.MAX_SESSIONS_PER_ADDRESS, 1));
        BareClient first = open(WEBSOCKET, "direct");

        assertThat(open(WEBSOCKET, "direct").status()).isEqualTo(BareClient.CUT_OFF);
        open(UDP, "").send(BareServer.request(100, 100, 0));
        await(() -> count("refused_address_full") == 2);
        FutureTask<BareClient> waiting = new FutureTask<>(() -> BareClient.open(WEBTRANSPORT, address("direct")));
        new Thread(waiting).start();
        await(() -> count("refused_address_full") > 2);

        first.close();
        assertEchoes(closeLater(waiting.get())); // QUIC repeats its first packet.
    }

    @Test
    void shouldEndAConnectionThatNeverAsksForAServer() throws Exception {
        start(Gateway.builder().set(GatewayLimits.HANDSHAKE_TIMEOUT, ofMillis(100)));
        try (Socket silent = new Socket("127.0.0.1", gateway.localAddress().getPort())) {
            awaitCount("closed_handshake_timeout");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"WEBTRANSPORT", "WEBSOCKET"})
    void shouldEndASessionThatTheServerNeverAnswers(Carriage carriage) throws Exception {
        start(Gateway.builder().set(GatewayLimits.IDLE_TIMEOUT, ofMillis(200)));
        BareClient client = open(carriage, "direct");

        await(() -> {
            client.send(new byte[20]);
            return count("closed_idle") == 1;
        });

        assertThat(client.awaitClose()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void shouldDropWhatExceedsTheRateOfAnAddress(Carriage carriage) throws Exception {
        start(Gateway.builder().set(GatewayLimits.BYTES_PER_SECOND_PER_ADDRESS, 4096L));
        BareClient client = open(carriage, "relayed");
        assertEchoes(client);

        await(() -> {
            client.send(BareServer.request(1000, 100, 0));
            return count("dropped_rate") > 0;
        });

        long carried = count("datagrams_up");
        await(() -> {
            client.send(BareServer.request(16, 100, 0));
            return count("datagrams_up") > carried;
        });
    }

    @Test
    void shouldCloseOnlyTheWebSocketThatStoppedReading() throws Exception {
        start(Gateway.builder().set(GatewayLimits.QUEUE_BYTES_PER_ADDRESS, 1L << 20));
        BareClient prompt = open(WEBSOCKET, "direct");
        BareClient stalled = open(WEBSOCKET, "direct");
        assertEchoes(stalled);
        Route toStalled = server.lastRoute;
        stalled.channel.config().setAutoRead(false);

        await(() -> {
            IntStream.range(0, 50).forEach(i -> server.send(toStalled, 1400));
            return count("closed_queue_full") == 1;
        });

        assertEchoes(prompt);
        assertThat(gateway.sessionCount()).isOne();
    }

    @Test
    void shouldCountAnIpv6NetworkAsOneAddressAndAllAddressesTogether() {
        Quotas quotas = new Quotas(
                Settings.DEFAULTS.with(GatewayLimits.MAX_SESSIONS, 2).with(GatewayLimits.MAX_SESSIONS_PER_ADDRESS, 1),
                counters);

        assertThat(quotas.admit(at("2001:db8::1"), 0)).isNotNull();
        assertThat(quotas.admit(at("2001:db8::2"), 0)).isNull();
        assertThat(quotas.admit(at("2001:db8:0:1::1"), 0)).isNotNull();
        assertThat(quotas.admit(at("192.0.2.1"), 0)).isNull();
        assertThat(counters.snapshot())
                .containsEntry("refused_address_full", 1L)
                .containsEntry("refused_full", 1L);
    }

    @Test
    void shouldNotResetTheRateOfAnAddressWhenItLeaves() {
        Quotas quotas = new Quotas(Settings.DEFAULTS.with(GatewayLimits.SESSIONS_PER_SECOND_PER_ADDRESS, 2), counters);
        for (int i = 0; i < 2; i++) {
            quotas.release(quotas.admit(at("192.0.2.1"), LATER_NS), LATER_NS);
            quotas.forgetUnused(LATER_NS);
        }

        assertThat(quotas.admit(at("192.0.2.1"), LATER_NS)).isNull();
        assertThat(quotas.admit(at("192.0.2.2"), LATER_NS)).isNotNull();
        assertThat(quotas.admit(at("192.0.2.1"), LATER_NS + Time.SECOND_NS / 2)).isNotNull();
    }

    @Test
    void shouldChargeTheTotalOnlyWithWhatAnAddressMaySend() {
        Quotas quotas = new Quotas(
                Settings.DEFAULTS
                        .with(GatewayLimits.BYTES_PER_SECOND, 8000L)
                        .with(GatewayLimits.BYTES_PER_SECOND_PER_ADDRESS, 5000L),
                counters);
        Quotas.Share greedy = quotas.admit(at("192.0.2.1"), LATER_NS);
        Quotas.Share other = quotas.admit(at("192.0.2.2"), LATER_NS);
        int bytes = 1000 - Quotas.DATAGRAM_COST_BYTES;

        assertThat(IntStream.range(0, 100)
                        .filter(i -> quotas.charge(greedy, bytes, LATER_NS))
                        .count())
                .isEqualTo(5);
        assertThat(IntStream.range(0, 100)
                        .filter(i -> quotas.charge(other, bytes, LATER_NS))
                        .count())
                .isEqualTo(3);
    }

    @Test
    void shouldKeepOneStrangerFromUsingUpAllStrangersRate() {
        Strangers strangers = new Strangers(Settings.DEFAULTS);
        Address greedy = Address.of(at("192.0.2.1"));

        long taken = IntStream.range(0, 20_000)
                .filter(i -> strangers.charge(greedy, 768, LATER_NS))
                .count();

        assertThat(taken).isEqualTo(1024);
        assertThat(IntStream.range(0, 9))
                .anyMatch(i -> strangers.charge(Address.of(at("198.5" + i + ".100.1")), 768, LATER_NS));
    }

    @Test
    void shouldTakeARetryTokenOnlyFromItsAddressAndForAWhile() {
        RetryTokens tokens =
                new RetryTokens(new Sessions(Settings.DEFAULTS, new Origins(Set.of()), counters, () -> nowNs));
        ByteBuf token = Unpooled.buffer();
        tokens.writeToken(token, Unpooled.wrappedBuffer(new byte[20]), at("192.0.2.1"));

        assertThat(tokens.validateToken(token, at("192.0.2.1"))).isEqualTo(token.readableBytes() - 20);
        assertThat(tokens.validateToken(token, at("192.0.2.2"))).isEqualTo(-1);
        for (int at = 0; at < token.readableBytes(); at++) {
            assertThat(tokens.validateToken(token.copy().setByte(at, ~token.getByte(at)), at("192.0.2.1")))
                    .isEqualTo(-1);
            assertThat(tokens.validateToken(token.slice(0, at), at("192.0.2.1")))
                    .isEqualTo(-1);
        }
        nowNs += 11 * Time.SECOND_NS;
        assertThat(tokens.validateToken(token, at("192.0.2.1"))).isEqualTo(-1);
    }

    private static InetSocketAddress at(String ip) {
        return new InetSocketAddress(ip, 1);
    }
}
