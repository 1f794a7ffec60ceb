package io.tickwire.connection;

import static io.tickwire.connection.Pair.ORDERED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.ErrorAction;
import io.tickwire.Limits;
import io.tickwire.Security;
import io.tickwire.Setting;
import io.tickwire.Sockets;
import io.tickwire.Timing;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Slips that a game can make with the API, and that must cost nothing. */
class ApiMistakesTest {
    @Test
    void closingAPlayersRoomNeverStopsTheServer() {
        Pair pair = Pair.connect();
        Connection player = pair.server.connection;
        player.moveTo(pair.server.endpoint.newRoom());
        player.room().close();
        player.room().close();

        assertThat(player.room()).isEqualTo(pair.server.endpoint).hasSameHashCodeAs(pair.server.endpoint);
        assertThat(pair.server.endpoint).isEqualTo(player.room());
        pair.client.send(ORDERED, 0, 20);
        pair.runUntilServerHas(1, ofSeconds(1));
    }

    @Test
    void aMessageThatWasDeferredBeforeAnExceptionCountsAsHandled() {
        Pair pair = Pair.connect();
        pair.server.onError = ErrorAction.CONTINUE;
        pair.server.game = message -> {
            if (pair.server.errors.isEmpty()) {
                message.defer();
                throw new IllegalStateException();
            }
        };
        pair.client.send(ORDERED, 0, 20);
        pair.client.send(ORDERED, 1, 20);
        pair.sim.runFor(ofSeconds(1));
        assertThat(pair.server.numbers(ORDERED)).containsExactly(1);
    }

    @Test
    void settingEveryDefaultChangesNotOneByte() {
        assertThat(trace(ApiMistakesTest::setDefaults)).isNotEmpty().isEqualTo(trace(builder -> {}));
    }

    private static List<String> trace(Consumer<Endpoint.Builder> settings) {
        Pair pair = Pair.withSeed(1).encrypted().both(settings).connect();
        List<String> datagrams = new ArrayList<>();
        pair.bothWays(link -> link.tap(datagram -> datagrams.add(HexFormat.of().formatHex(datagram.toBytes()))));
        pair.client.send(ORDERED, 0, 100_000);
        pair.sim.runFor(ofSeconds(2));
        return datagrams;
    }

    private static void setDefaults(Endpoint.Builder builder) {
        Stream.of(Limits.class, Timing.class, Security.class, Sockets.class)
                .flatMap(group -> Stream.of(group.getFields()))
                .forEach(field -> setDefault(builder, (Setting<?>) assertDoesNotThrow(() -> field.get(null))));
    }

    private static <T> void setDefault(Endpoint.Builder builder, Setting<T> setting) {
        builder.set(setting, setting.defaultValue());
    }
}
