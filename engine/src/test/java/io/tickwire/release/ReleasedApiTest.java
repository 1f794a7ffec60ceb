package io.tickwire.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tickwire.Endpoint;
import io.tickwire.Protocol;
import io.tickwire.Sockets;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class ReleasedApiTest {
    @Test
    void shouldKeepTheTypesMembersAndSettingNames() throws Exception {
        Release.assertKeeps("api.txt", ApiListing.ofModuleWith(Endpoint.class));
    }

    @Test
    void shouldKeepTheCounterNames() throws IOException {
        Release.assertKeeps("counters.txt", CounterListing.names());
    }

    @Test
    void shouldKeepTheCounterNamesOfTheLinuxPath() throws IOException {
        try (Endpoint endpoint = Endpoint.builder(Protocol.of("test/1")).open()) {
            assumeTrue(endpoint.socketPath() == Sockets.Path.LINUX, "needs Linux and JDK 21 or later");
        }
        Release.assertKeeps("counters-linux.txt", CounterListing.names());
    }

    @ParameterizedTest
    @ValueSource(classes = {Same.class, NewDefault.class, MovedUp.class})
    void shouldAllowACompatibleChange(Class<?> after) throws IllegalAccessException {
        assertThat(facts(after, true)).containsAll(facts(Before.class, true));
    }

    @ParameterizedTest
    @ValueSource(classes = {Renamed.class, OtherElement.class, NewChecked.class})
    void shouldSeeAChangeThatBreaksCallers(Class<?> after) throws IllegalAccessException {
        assertThat(facts(after, false).containsAll(facts(Before.class, false))).isFalse();
    }

    @Test
    void shouldAllowANewAbstractMethodOnlyWhereUsersImplementNothing() throws IllegalAccessException {
        assertThat(facts(NewAbstract.class, false)).containsAll(facts(Before.class, false));
        assertThat(facts(NewAbstract.class, true).containsAll(facts(Before.class, true)))
                .isFalse();
    }

    /** Leaves out the type's name, so that two types can stand for two versions of one. */
    private static Set<String> facts(Class<?> type, boolean implementedByUsers) throws IllegalAccessException {
        return ApiListing.of(type, implementedByUsers).stream()
                .map(line -> line.substring(line.indexOf(' ')))
                .collect(Collectors.toSet());
    }

    public interface Before {
        void take(List<String> names);
    }

    public interface Same {
        void take(List<String> others) throws IllegalStateException;
    }

    public interface MovedUp extends Before {}

    public interface NewDefault extends Before {
        default void more() {}
    }

    public interface NewAbstract extends Before {
        void more();
    }

    public interface Renamed {
        void accept(List<String> names);
    }

    public interface OtherElement {
        void take(List<Long> names);
    }

    public interface NewChecked {
        void take(List<String> names) throws IOException;
    }
}
