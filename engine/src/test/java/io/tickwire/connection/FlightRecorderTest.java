package io.tickwire.connection;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Ticket;
import io.tickwire.internal.service.ServiceContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Looks at one recording with the events' default settings, since starting the recorder is slow. */
class FlightRecorderTest {
    private static final Duration STALL = ofMillis(20);

    private static Pair pair;
    private static List<RecordedEvent> events;

    @BeforeAll
    static void recordALife(@TempDir Path directory) throws IOException {
        try (Recording recording = new Recording()) {
            recording.start();
            pair = Pair.connect();
            pair.client.host.changeAddress("10.0.3.1");
            pair.client.send(Pair.ORDERED, 0, 5000);
            for (int i = 0; i < 2; i++) {
                ServiceContext.of(pair.server.endpoint).onAgent(FlightRecorderTest::stall);
                pair.sim.runFor(ofSeconds(1));
            }
            pair.client.connection.close("bye\033[2J");
            pair.sim.runFor(ofSeconds(1));
            pair.client.endpoint.connect(Ticket.plaintext(pair.server.host.address(9)));
            pair.sim.runFor(ofSeconds(60));
            recording.dump(directory.resolve("life.jfr"));
        }
        events = RecordingFile.readAllEvents(directory.resolve("life.jfr"));
    }

    @Test
    void bothEndsReportTheOpening() {
        assertThat(named("ConnectionOpened"))
                .hasSize(2)
                .allMatch(event -> event.getString("protocol").equals("test/1"))
                .anyMatch(event -> event.getString("remoteAddress").equals("10.0.0.1:7777"));
    }

    @Test
    void aMoveNamesTheNewAddress() {
        assertThat(named("ConnectionMoved").map(event -> event.getString("remoteAddress")))
                .singleElement()
                .asString()
                .startsWith("10.0.3.1:");
    }

    @Test
    void aCloseHasItsCauseAndTheFinalFigures() {
        assertThat(named("ConnectionClosed").map(event -> event.getString("cause")))
                .containsExactlyInAnyOrder("CLOSED", "CLOSED_BY_PEER", "CONNECT_TIMED_OUT");
        RecordedEvent closed = named("ConnectionClosed")
                .filter(event -> event.getString("cause").equals("CLOSED_BY_PEER"))
                .findFirst()
                .orElseThrow();
        assertThat(closed.getString("reason")).isEqualTo("bye?[2J");
        assertThat(closed.getLong("bytesReceived"))
                .isGreaterThan(5000)
                .isEqualTo(pair.server.stats().bytesReceived());
        assertThat(closed.getDuration("rtt")).isBetween(ofMillis(45), ofMillis(55));
    }

    @Test
    void onlySlowCyclesAreRecorded() {
        assertThat(named("SlowCycle").map(RecordedEvent::getDuration))
                .allMatch(duration -> duration.compareTo(ofMillis(4)) > 0);
        assertThat(named("SlowCycle").filter(event -> event.getDuration().compareTo(STALL.minusMillis(1)) > 0))
                .filteredOn(event -> event.getString("phase").equals("send"))
                .hasSizeGreaterThanOrEqualTo(2);
    }

    private static Stream<RecordedEvent> named(String name) {
        return events.stream().filter(event -> event.getEventType().getName().equals("tickwire." + name));
    }

    private static void stall() {
        try {
            Thread.sleep(STALL.toMillis());
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
