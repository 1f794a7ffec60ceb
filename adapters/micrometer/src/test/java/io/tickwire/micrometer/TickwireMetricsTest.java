package io.tickwire.micrometer;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Protocol;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import io.tickwire.unconnected.Unconnected;
import org.junit.jupiter.api.Test;

class TickwireMetricsTest {
    private static final Protocol PROTOCOL = Protocol.of("test/1");

    private final Simulation sim = Simulation.withSeed(1);
    private final SimHost host = sim.host("10.0.0.1");
    private final Endpoint client = sim.host("10.0.0.2")
            .bothWays(link -> link.delay(ofMillis(30)))
            .builder(PROTOCOL)
            .open();
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final Endpoint server = listen();

    @Test
    void shouldFollowTheEndpointAfterBinding() {
        new TickwireMetrics(server, "server", "eu-1").bindTo(registry);
        join();
        System.gc(); // The registry holds its sources weakly.

        assertThat(registry.get("tickwire.connections")
                        .tag("server", "eu-1")
                        .gauge()
                        .value())
                .isEqualTo(1);
        assertThat(server.counters().values()).anyMatch(count -> count > 0);
        server.counters()
                .forEach((name, count) -> assertThat(registry.get("tickwire." + name.replace('_', '.'))
                                .meter()
                                .measure())
                        .extracting(Measurement::getValue)
                        .containsExactly(count.doubleValue()));
        assertThat(registry.getMeters())
                .allSatisfy(meter -> assertThat(meter.getId().getDescription()).isNotBlank());
    }

    @Test
    void shouldShowTheLevelsOfAServiceThatStartsLaterAsGauges() {
        new TickwireMetrics(server).bindTo(registry);
        Unconnected.on(server, message -> {});
        Unconnected.on(client, message -> {}).send(host.address(7777), new byte[10], 1);
        sim.runFor(ofSeconds(1));

        assertThat(registry.get("tickwire.unconnected.addresses").gauge().value())
                .isEqualTo(1);
        assertThat(registry.find("tickwire.unconnected.inbound.bytes").gauge()).isNotNull();
    }

    @Test
    void shouldShowDistributionsAndCloses() {
        new TickwireMetrics(server).bindTo(registry);
        join().close("done");
        sim.runFor(ofSeconds(1));

        double samples = count("tickwire.rtt.seconds.count");
        assertThat(samples).isPositive();
        assertThat(count("tickwire.rtt.seconds.buckets", "le", "0.05")).isZero();
        assertThat(count("tickwire.rtt.seconds.buckets", "le", "0.075")).isEqualTo(samples);
        assertThat(count("tickwire.rtt.seconds.buckets", "le", "+Inf")).isEqualTo(samples);
        assertThat(count("tickwire.rtt.seconds.sum") / samples).isBetween(0.055, 0.065);
        assertThat(count("tickwire.closes", "cause", "closed_by_peer")).isEqualTo(1);
    }

    @Test
    void shouldGiveANewEndpointTheTagsOfAClosedOne() {
        registry.config().meterFilter(MeterFilter.renameTag("tickwire", "server", "match"));
        TickwireMetrics first = new TickwireMetrics(server, "server", "eu-1");
        first.bindTo(registry);
        join();
        server.close();
        TickwireMetrics second = new TickwireMetrics(listen(), "server", "eu-1");
        second.bindTo(registry);
        first.close();

        assertThat(count("tickwire.connections.opened")).isZero();
        join();
        join();
        assertThat(count("tickwire.connections.opened")).isEqualTo(2);
        assertThat(registry.get("tickwire.connections").gauge().value()).isEqualTo(2);
        second.close();
        assertThat(registry.getMeters()).isEmpty();
    }

    private Endpoint listen() {
        Endpoint endpoint = host.builder(PROTOCOL).plaintext().listen(7777);
        host.afterEachStep(() -> endpoint.poll((connection, message) -> {}, 16));
        return endpoint;
    }

    private Connection join() {
        Connection connection = client.connect(Ticket.plaintext(host.address(7777)));
        sim.runFor(ofSeconds(5));
        return connection;
    }

    private double count(String name, String... tags) {
        return registry.get(name).tags(tags).functionCounter().count();
    }
}
