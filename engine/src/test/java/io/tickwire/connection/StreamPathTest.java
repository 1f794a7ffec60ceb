package io.tickwire.connection;

import static io.tickwire.connection.Pair.BULK;
import static io.tickwire.connection.Pair.LATEST;
import static io.tickwire.connection.Pair.ORDERED;
import static io.tickwire.connection.Pair.PROTOCOL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Channel;
import io.tickwire.Ticket;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.codec.session.StreamNotice;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A player behind a gateway's WebSocket, where a loss is repaired by TCP and holds up everything behind it. */
class StreamPathTest {
    private static final double MS = 1e6;

    private final Simulation sim = Simulation.withSeed(1);
    private final SimHost cloud = sim.host("10.0.0.1");
    private final SimHost gateway = sim.host("10.0.0.2");
    private final SimHost home = sim.host("10.0.1.1");
    private final Side server =
            new Side(sim, cloud, cloud.builder(PROTOCOL).plaintext().listen(7777));
    private final Side player = new Side(sim, home, home.builder(PROTOCOL).open());
    private final RawSocket front = gateway.rawSocket(443);
    private final RawSocket back = gateway.rawSocket(0);
    private RawSocket noticeSource = back;
    private InetSocketAddress playerAddress;
    private double rttNs;
    private double loss;
    private double mbps;

    @ParameterizedTest
    @CsvSource({
        "100, 0.05, 10, 2, 190",
        "100, 0.01, 10, 6, 190",
        "100, 0, 10, 8, 80",
        "20, 0, 50, 42, 35",
        "20, 0.02, 20, 14, 50",
        "60, 0, 1, 0.7, 70",
        "250, 0.02, 5, 1, 450"
    })
    void shouldDownloadBesideAPromptGame(int rttMs, double loss, double linkMbps, double leastMbps, int mostMedianMs) {
        connect(rttMs, loss, linkMbps);
        server.tick(ORDERED, Pair.TICK, 100);

        assertThat(downloadMbps()).isGreaterThan(leastMbps);
        assertThat(medianDelayMs(ORDERED)).isLessThan(mostMedianMs);
    }

    @ParameterizedTest
    @CsvSource({"2, 16", "2, 33", "50, 33"})
    void shouldDownloadToAClientThatAnswersOnceAFrame(int rttMs, int frameMs) {
        home.cyclePeriod(ofMillis(frameMs));
        connect(rttMs, 0, 20);

        assertThat(downloadMbps()).isGreaterThan(10);
    }

    @Test
    void shouldHeedNoNoticeFromAnotherAddress() {
        noticeSource = gateway.rawSocket(0);
        connect(100, 0.05, 10);

        assertThat(downloadMbps()).as("the starved rate of the usual control").isLessThan(2);
    }

    @Test
    void shouldRecoverWhenTheRouteBecomesLonger() {
        connect(20, 0, 10);
        downloadMbps();
        rttNs = 100 * MS;
        sim.runFor(ofSeconds(8));
        long before = player.receivedBytes;

        sim.runFor(ofSeconds(5));

        assertThat((player.receivedBytes - before) * 8e-6 / 5).isGreaterThan(8);
    }

    @Test
    void shouldHoldAGameThatOverrunsItsLinkRatherThanQueueWithoutEnd() {
        connect(50, 0, 0.3);
        server.tick(LATEST, Pair.TICK, 1000);
        sim.runFor(ofSeconds(20));
        player.received.clear();

        sim.runFor(ofSeconds(5));

        assertThat(medianDelayMs(LATEST)).isLessThan(500);
    }

    @Test
    void shouldNotHoldUpAGameThatFitsItsLink() {
        connect(100, 0.05, 10);
        server.tick(ORDERED, Pair.TICK, 1000);

        sim.runFor(ofSeconds(20));

        assertThat(medianDelayMs(ORDERED)).isLessThan(90);
    }

    private double downloadMbps() {
        server.flood(BULK, Integer.MAX_VALUE, 8000);
        sim.runFor(ofSeconds(10));
        return player.receivedBytes * 8e-6 / 10;
    }

    private double medianDelayMs(Channel channel) {
        long[] delays = player.received.stream()
                .filter(message -> message.channel().equals(channel))
                .mapToLong(message -> message.polledNs() - message.sentNs())
                .sorted()
                .toArray();
        return delays[delays.length / 2] / MS;
    }

    private void connect(int rttMs, double loss, double mbps) {
        rttNs = rttMs * MS;
        this.loss = loss;
        this.mbps = mbps;
        Stream up = new Stream();
        Stream down = new Stream();
        front.onDatagram(datagram -> {
            playerAddress = datagram.from();
            UnsafeBuffer bytes = new UnsafeBuffer(datagram.toBytes());
            up.carry(datagram.length(), () -> {
                back.send(cloud.address(7777), bytes.byteArray());
                if (SessionHeader.matches(bytes)) {
                    UnsafeBuffer notice = new UnsafeBuffer(new byte[StreamNotice.BYTES]);
                    StreamNotice.write(notice, SessionHeader.connectionId(bytes));
                    noticeSource.send(cloud.address(7777), notice.byteArray());
                }
            });
        });
        back.onDatagram(datagram -> {
            byte[] bytes = datagram.toBytes();
            down.carry(bytes.length, () -> front.send(playerAddress, bytes));
        });
        player.endpoint.connect(Ticket.plaintext(front.address()));
        sim.runUntil(() -> server.opens == 1 && player.opens == 1, ofSeconds(5));
        player.tick(ORDERED, Pair.TICK, 40);
    }

    /** One direction of a TCP connection that keeps its link full, as BBR does. */
    private final class Stream {
        private static final int HEADER_BYTES = 76;

        private long linkFreeNs;
        private long lastArrivalNs;

        void carry(int bytes, Runnable arrive) {
            long serialNs = (long) ((bytes + HEADER_BYTES) * 8e3 / mbps);
            linkFreeNs = Math.max(linkFreeNs, sim.nowNs()) + serialNs;
            long arrivalNs = linkFreeNs + (long) (rttNs / 2);
            while (sim.random().nextDouble() < loss) {
                linkFreeNs += serialNs;
                arrivalNs += (long) (1.25 * rttNs);
            }
            lastArrivalNs = Math.max(lastArrivalNs + 1, arrivalNs);
            sim.after(ofNanos(lastArrivalNs - sim.nowNs()), arrive);
        }
    }
}
