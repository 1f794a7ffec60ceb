package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.PROTOCOL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.tickwire.Sockets;
import io.tickwire.Ticket;
import io.tickwire.internal.host.Address;
import io.tickwire.internal.tunnel.Subnets;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A server behind a balancer that puts the PROXY protocol's header on each datagram. */
class BalancerTest {
    private static final String SIGNATURE = "0d0a0d0a000d0a515549540a";
    private static final String IPV4 = "2112000c" + "c0000207" + "0a000002" + "3039" + "1e61";
    private static final String IPV6_WITH_A_TLV = "21220028" + "20010db8000000000000000000000007"
            + "20010db8000000000000000000000001" + "3039" + "1e61" + "04000100";

    private final Simulation sim = Simulation.withSeed(1);
    private final SimHost cloud = sim.host("10.0.0.1");
    private final SimHost balancer = sim.host("10.0.0.2");
    private final SimHost home = sim.host("10.0.1.2").bothWays(link -> link.delay(ofMillis(25)));
    private final RawSocket front = balancer.rawSocket(7777);
    private final Side player = new Side(sim, home, home.builder(PROTOCOL).open());
    private RawSocket back = newFlow();
    private InetSocketAddress playerAddress;

    @ParameterizedTest
    @CsvSource({IPV4 + ",192.0.2.7", IPV6_WITH_A_TLV + ",2001:db8::7"})
    void shouldSeeThePlayersAddressAndFollowTheBalancerToANewFlow(String header, String ip) {
        Side server = dial(SIGNATURE + header, "10.0.0.0/30");
        sim.runUntil(() -> server.opens == 1 && player.opens == 1, ofSeconds(1));
        assertThat(server.connection.remoteAddress()).isEqualTo(new InetSocketAddress(ip, 12345));

        back.close();
        back = newFlow();
        player.send(ORDERED, 0, 20);
        server.send(ORDERED, 0, 20);

        sim.runUntil(() -> player.received.size() == 1, ofSeconds(1));
        assertThat(sim.warnings()).isEmpty();
    }

    @Test
    void shouldWarnOfAHeaderFromElsewhereAndStillTakePlayersDirectly() {
        Side server = dial(SIGNATURE + IPV4, "10.0.0.3");
        sim.runFor(ofSeconds(1));
        assertThat(server.opens).isZero();
        assertThat(sim.warnings()).first().asString().contains("proxyProtocolFrom does not list");

        player.endpoint.connect(Ticket.plaintext(cloud.address(7777)));
        sim.runUntil(() -> server.opens == 1, ofSeconds(1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                SIGNATURE + "1112000c000000000000000000010001",
                SIGNATURE + "21120004c0000207",
                SIGNATURE + "2112ffff",
                SIGNATURE + "2192000c000000000000000000010001",
                SIGNATURE + "2112000cc00002070a00000200001e61"
            })
    void shouldDropAndCountWhatABalancerSendsWithoutASoundHeader(String header) {
        Side server = dial(header, "10.0.0.2");
        sim.runFor(ofSeconds(1));

        assertThat(server.endpoint.counters())
                .containsEntry("handshake_hellos", 0L)
                .containsEntry("internal_errors", 0L);
        assertThat(server.endpoint.counters().get("dropped_proxy_header")).isPositive();
        assertThat(sim.warnings()).first().asString().contains("on every datagram");
    }

    @ParameterizedTest
    @CsvSource({
        "10.0.0.0/8,10.255.0.1,11.0.0.0",
        "0.0.0.0/0,203.0.113.1,::1",
        "192.0.2.1,192.0.2.1,192.0.2.0",
        "2001:db8::/32,2001:db8:ffff::1,2001:db9::",
        "2001:db8::/64,2001:db8::9,2001:db8:0:1::",
        "2001:db8::8/126,2001:db8::b,2001:db8::c"
    })
    void shouldMatchARangeToTheBit(String range, String inside, String outside) {
        Subnets subnets = new Subnets(List.of(range));

        assertThat(subnets.contain(Address.of(new InetSocketAddress(inside, 1))))
                .isTrue();
        assertThat(subnets.contain(Address.of(new InetSocketAddress(outside, 1))))
                .isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"balancer.example", "10.0.0.0/33", "10.0.0", "10.0.0.256", "::/129", "1::2::3", ""})
    void shouldRefuseABadRangeAtStartUp(String range) {
        assertThatIllegalArgumentException().isThrownBy(() -> dial("", range)).withMessageContaining("'" + range + "'");
    }

    private Side dial(String headerHex, String listed) {
        byte[] header = HexFormat.of().parseHex(headerHex);
        front.onDatagram(datagram -> {
            playerAddress = datagram.from();
            byte[] both = Arrays.copyOf(header, header.length + datagram.length());
            ByteBuffer.wrap(both).put(header.length, datagram.toBytes());
            back.send(cloud.address(7777), both);
        });
        Side server = new Side(
                sim,
                cloud,
                cloud.builder(PROTOCOL)
                        .plaintext()
                        .set(Sockets.PROXY_PROTOCOL_FROM, List.of(listed))
                        .listen(7777));
        player.endpoint.connect(Ticket.plaintext(front.address()));
        return server;
    }

    private RawSocket newFlow() {
        return balancer.rawSocket(0).onDatagram(datagram -> front.send(playerAddress, datagram.toBytes()));
    }
}
