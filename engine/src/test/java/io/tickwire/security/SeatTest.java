package io.tickwire.security;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.JoinRequest;
import io.tickwire.Limits;
import io.tickwire.Room;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets a seat in a match for two: a player who comes back, and newcomers while the server is not accepting. */
class SeatTest {
    private static final TokenIssuer ISSUER = TokenIssuer.insecureFromSeed(2);

    private final World world = new World(1);

    private Party startMatch(UnaryOperator<Endpoint.Builder> limit) {
        world.start(builder -> limit.apply(builder.key(World.KEY)
                .set(Security.SERVER_NAME, "s")
                .set(Security.TOKEN_ISSUERS, List.of(ISSUER.publicKey()))));
        world.join(ticket("bob"));
        return world.join(ticket("ada"));
    }

    private Party startFullMatch() {
        return startMatch(builder -> builder.set(Limits.MAX_CONNECTIONS, 2));
    }

    private Ticket ticket(String player) {
        Token token = Token.of(player, "s", world.serverHost.wallClock(), ofSeconds(60));
        return ISSUER.issue(world.address, World.KEY.publicKey(), token);
    }

    @Test
    void aCrashedPlayerGetsTheirSeatBackAfterTheGameHasSeenTheOldConnectionEnd() {
        startFullMatch().host.crash();
        List<CloseReason> closedAtOpen = new ArrayList<>();
        world.server.greet = connection -> closedAtOpen.addAll(world.server.closed);
        Party again = world.dial(ticket("ada"));
        world.sim.runUntil(again::hasOutcome, ofMillis(120));

        assertThat(closedAtOpen).extracting(CloseReason::cause).containsExactly(Cause.REPLACED);
        assertThat(world.server.endpoint.connectionCount()).isEqualTo(2);
        world.assertTalks(again);
        world.awaitRefusal(world.dial(ticket("eve")), Cause.SERVER_FULL);
    }

    @ParameterizedTest
    @CsvSource({"2, false", "2, true", "3, false", "3, true"})
    void aConnectionThatTheGameDismissesInOnJoinEndsFirstToo(int seats, boolean kick) {
        startMatch(builder -> builder.set(Limits.MAX_CONNECTIONS, seats)).host.crash();
        Connection ghost = world.server.connection();
        world.server.decide = request -> {
            if (kick) {
                ghost.kick(1, "replaced");
            } else {
                ghost.close("replaced");
            }
            request.accept();
        };
        List<CloseReason> closedAtOpen = new ArrayList<>();
        world.server.greet = connection -> closedAtOpen.addAll(world.server.closed);
        world.join(ticket("ada"));

        assertThat(closedAtOpen).extracting(CloseReason::text).containsExactly("replaced");
    }

    @Test
    void aRefusedReturnCostsTheOldConnectionNothing() {
        Party ada = startFullMatch();
        world.server.decide = request -> request.refuse("no");
        world.awaitRefusal(world.dial(ticket("ada")), Cause.REFUSED);

        world.assertTalks(ada);
        world.server.decide = JoinRequest::accept;
        world.awaitRefusal(world.dial(ticket("eve")), Cause.SERVER_FULL);
        world.join(ticket("ada"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSeatIsHeldForOneReturnEvenIfItsConnectionEndsMeanwhile(boolean accepted) {
        Party ada = startFullMatch();
        world.server.decide = request -> {};
        world.dial(ticket("ada"));
        world.awaitRefusal(world.dial(ticket("ada")), Cause.SERVER_FULL);
        ada.connection().close("");
        world.sim.runFor(ofSeconds(1));
        world.awaitRefusal(world.dial(ticket("eve")), Cause.SERVER_FULL);

        world.server.decide = JoinRequest::accept;
        if (accepted) {
            world.server.requests.get(2).accept();
        } else {
            world.server.requests.get(2).refuse("no");
            world.join(ticket("eve"));
        }
        world.awaitRefusal(world.dial(ticket("joe")), Cause.SERVER_FULL);
        assertThat(world.server.endpoint.connectionCount()).isEqualTo(2);
    }

    @Test
    void theLimitForAnAddressGivesWayOnlyToASeatAtThatAddress() {
        Party ada = startMatch(builder -> builder.set(Security.MAX_CONNECTIONS_PER_ADDRESS, 1));
        ada.host.crash();
        Party bob = world.client(ada.host, builder -> builder);
        bob.endpoint.connect(ticket("bob"));
        world.awaitRefusal(bob, Cause.SERVER_FULL);

        Party again = world.client(ada.host, builder -> builder);
        again.endpoint.connect(ticket("ada"));
        world.assertTalks(world.awaitOpen(again));
    }

    @Test
    void aSettingAllowsSeveralConnectionsAndThenTheOldestEnds() {
        Party first = startMatch(builder -> builder.set(Security.MAX_CONNECTIONS_PER_PLAYER, 2));
        Party second = world.join(ticket("ada"));
        assertThat(world.server.closed).isEmpty();

        world.join(ticket("ada"));
        assertThat(world.server.closed).extracting(CloseReason::cause).containsExactly(Cause.REPLACED);
        assertThat(first.closed).extracting(CloseReason::cause).containsExactly(Cause.REPLACED);
        assertThat(second.connection().isOpen()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 20, 60, 500})
    void ofLoginsThatRaceOneStaysAndNoTwoAreEverOpen(int apartMs) {
        startMatch(builder -> builder);
        world.server.greet = connection -> assertThat(world.server.opened.size()
                        - world.server.closed.stream()
                                .filter(reason -> reason.cause() == Cause.REPLACED)
                                .count())
                .isLessThanOrEqualTo(2);
        List<Party> logins = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            logins.add(world.dial(ticket("ada")));
            world.sim.runFor(ofMillis(apartMs));
        }
        world.sim.runFor(ofSeconds(2));
        assertThat(world.server.endpoint.connectionCount()).isEqualTo(2);
        assertThat(logins).filteredOn(login -> login.closed.isEmpty()).hasSize(1);
    }

    @Test
    void anOlderJoinThatIsAcceptedLateDoesNotReplaceANewerOne() {
        startMatch(builder -> builder);
        world.server.decide = request -> {};
        Party older = world.dial(ticket("joe"));
        world.sim.runFor(ofMillis(200));
        world.server.decide = JoinRequest::accept;
        Party newer = world.join(ticket("joe"));

        world.server.requests.get(2).accept();
        world.awaitRefusal(older, Cause.REFUSED);
        assertThat(world.server.closed).extracting(CloseReason::cause).containsExactly(Cause.REPLACED);
        assertThat(newer.closed).isEmpty();
    }

    @Test
    void aReturnWaitsUntilASlowRoomHasSeenTheLastConnectionEnd() {
        Party ada = startMatch(builder -> builder);
        Room match = world.server.endpoint.newRoom();
        world.server.connection().moveTo(match);
        ada.connection().kick(0, "");
        Party again = world.dial(ticket("ada"));
        world.sim.runFor(ofSeconds(2));
        assertThat(again.hasOutcome()).isFalse();

        match.poll(world.server, 10);
        world.awaitOpen(again);
    }

    @Test
    void aServerThatIsNotAcceptingKeepsItsMatchAndSpendsNoTicket() {
        Party ada = startMatch(builder -> builder);
        Ticket eve = ticket("eve");
        world.server.endpoint.stopAccepting("last round");

        assertThat(world.awaitRefusal(world.dial(eve), Cause.REFUSED)).isEqualTo("last round");
        world.assertTalks(ada);
        ada.host.crash();
        world.assertTalks(world.join(ticket("ada")));
        world.server.endpoint.resumeAccepting();
        world.assertTalks(world.join(eve));
    }

    @Test
    void theConnectionKeepsTheVerifiedToken() {
        Party ada = startFullMatch();

        assertThat(world.server.connection().token().map(Token::playerId)).contains("ada");
        assertThat(ada.connection().token()).isEmpty();
    }
}
