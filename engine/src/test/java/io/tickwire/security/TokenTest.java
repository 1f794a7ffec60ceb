package io.tickwire.security;

import static io.tickwire.security.World.KEY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Endpoint;
import io.tickwire.JoinRequest;
import io.tickwire.Limits;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.internal.security.token.SignedToken;
import io.tickwire.sim.SimDatagram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenTest {
    private final TokenIssuer issuer = TokenIssuer.insecureFromSeed(1);
    private final TokenIssuer nextIssuer = TokenIssuer.insecureFromSeed(2);
    private final World world = new World(1);

    @TempDir
    Path directory;

    @BeforeEach
    void startServer() {
        start(builder -> builder);
        world.sim.runFor(ofMinutes(2));
    }

    private void start(UnaryOperator<Endpoint.Builder> more) {
        world.start(builder -> more.apply(builder.key(KEY)
                .set(Security.SERVER_NAME, "eu1")
                .set(Security.TOKEN_ISSUERS, List.of(issuer.publicKey(), nextIssuer.publicKey()))));
    }

    private Token token(String serverName, Duration issuerAhead) {
        return Token.of("ada", serverName, world.serverHost.wallClock().plus(issuerAhead), ofSeconds(30));
    }

    private Ticket ticket(TokenIssuer signer, Token token) {
        return Ticket.parse(signer.issue(world.address, KEY.publicKey(), token).encode());
    }

    private Ticket ticket(Duration issuerAhead) {
        return ticket(issuer, token("eu1", issuerAhead));
    }

    private String refusal(Ticket ticket, Cause cause) {
        return world.awaitRefusal(world.dial(ticket), cause);
    }

    @ParameterizedTest
    @CsvSource({"0, false", "0, true", "1500, false", "1500, true"})
    void aClientThatMovesWhileItJoinsKeepsItsTicket(int decisionMs, boolean newAddress) {
        world.server.decide = request -> {};
        Party client = world.dial(ticket(Duration.ZERO));
        world.sim.runUntil(() -> !world.server.requests.isEmpty(), ofSeconds(1));
        if (newAddress) {
            client.host.changeAddress("192.168.7.7");
        } else {
            client.host.rebindPorts();
        }
        world.sim.runFor(ofMillis(decisionMs));
        world.server.requests.get(0).accept();

        world.assertTalks(world.awaitOpen(client));
        assertThat(world.server.requests).hasSize(1);
    }

    @Test
    void aCopyOfAJoinDrawsNoMoreThanItBrought() {
        world.server.decide = request -> request.refuse("no".repeat(127));
        refusal(ticket(Duration.ZERO), Cause.REFUSED);
        SimDatagram join = world.first(PacketType.JOIN);
        assertThat(world.first(PacketType.ANSWER).length()).isGreaterThan(join.length());
        world.stranger.send(world.address, join.toBytes());

        SimDatagram reply = world.next(datagram -> datagram.to().equals(world.stranger.address()));
        assertThat(reply.length()).isLessThanOrEqualTo(join.length());
    }

    @Test
    void theServerSeesATokenThatNobodyElseDoes() {
        Token token = token("eu1", Duration.ZERO).withData("team red".getBytes(UTF_8));
        world.assertTalks(world.join(ticket(issuer, token)));
        world.join(ticket(nextIssuer, token));

        assertThat(world.server.requests).extracting(JoinRequest::token).containsOnly(Optional.of(token));
        assertThat(world.wire).noneMatch(datagram -> new String(datagram.toBytes(), UTF_8).contains("team red"));
    }

    @Test
    void eachBadTokenGetsItsOwnRefusal() {
        Ticket spent = ticket(Duration.ZERO);
        world.join(spent);

        refusal(spent, Cause.TOKEN_REUSED);
        refusal(world.pinned(), Cause.TOKEN_REQUIRED);
        refusal(ticket(TokenIssuer.insecureFromSeed(3), token("eu1", Duration.ZERO)), Cause.TOKEN_FORGED);
        assertThat(refusal(ticket(issuer, token("us2", Duration.ZERO)), Cause.TOKEN_WRONG_SERVER))
                .contains("us2");
        assertThat(refusal(ticket(ofSeconds(-36)), Cause.TOKEN_EXPIRED)).contains("ran out");
        assertThat(refusal(ticket(ofSeconds(6)), Cause.TOKEN_EXPIRED)).contains("ahead");
        assertThat(world.server.requests).hasSize(1);
    }

    @Test
    void noByteOfATokenCanBeChanged() {
        List<byte[]> keys = List.of(issuer.publicKey().bytes());
        byte[] signed = ticket(Duration.ZERO).signedToken();
        assertThat(SignedToken.verify(signed, keys)).isPresent();
        for (int i = 0; i < signed.length; i++) {
            byte[] changed = signed.clone();
            changed[i] ^= (byte) (1 << i % 8);
            assertThat(SignedToken.verify(changed, keys)).isEmpty();
            assertThat(SignedToken.verify(Arrays.copyOf(signed, i), keys)).isEmpty();
        }
    }

    @Test
    void aRepeatedPacketIsNoReuseButASecondClientIs() {
        world.serverHost.downlink().duplicate(1);
        AtomicInteger answers = new AtomicInteger();
        world.serverHost.uplink().dropIf(d -> World.is(PacketType.ANSWER).test(d) && answers.incrementAndGet() < 6);
        Ticket ticket = ticket(Duration.ZERO);
        List<Party> rivals = List.of(world.dial(ticket), world.dial(ticket));
        world.sim.runFor(ofSeconds(3));

        assertThat(rivals.stream().flatMap(rival -> rival.opened.stream())).hasSize(1);
        assertThat(rivals.stream().flatMap(rival -> rival.closed.stream()))
                .extracting(CloseReason::cause)
                .containsExactly(Cause.TOKEN_REUSED);
    }

    @Test
    void aFullServerLeavesTheTokenUnspent() {
        start(builder -> builder.set(Limits.MAX_CONNECTIONS, 1));
        Party first = world.join(ticket(Duration.ZERO));
        Ticket ticket = ticket(issuer, Token.of("bob", "eu1", world.serverHost.wallClock(), ofSeconds(30)));
        refusal(ticket, Cause.SERVER_FULL);
        first.connection().close("bye");
        world.sim.runFor(ofSeconds(6));
        world.join(ticket);
    }

    @ParameterizedTest
    @ValueSource(ints = {-34, -4, 0, 4})
    void aSkewedTokenIsTakenOnceEvenAcrossARestart(int issuerAheadSeconds) {
        Ticket ticket = ticket(ofSeconds(issuerAheadSeconds));
        Party client = world.dial(ticket);
        world.sim.runUntil(() -> !world.server.opened.isEmpty(), ofSeconds(5));
        client.host.crash();
        start(builder -> builder);

        assertThat(refusal(ticket, Cause.TOKEN_EXPIRED)).contains("before the server started");
        world.join(ticket(Duration.ZERO));
    }

    @Test
    void aClockThatStepsBackRevivesNoToken() {
        Ticket spent = ticket(Duration.ZERO);
        world.join(spent);
        world.serverHost.shiftWallClock(Duration.ofHours(1));
        world.join(ticket(Duration.ZERO));
        world.serverHost.shiftWallClock(Duration.ofHours(-1));

        refusal(spent, Cause.TOKEN_REUSED);
        world.join(ticket(Duration.ZERO));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void freshTokensAreTakenOnceAFastClockIsCorrected(boolean withFile) {
        Optional<Path> file = Optional.of(directory.resolve("spent")).filter(path -> withFile);
        world.serverHost.shiftWallClock(Duration.ofHours(1));
        start(builder -> builder.set(Security.SPENT_TOKENS_FILE, file));
        for (int i = 0; i < 2; i++) {
            world.join(ticket(Duration.ZERO));
            world.sim.runFor(ofMinutes(1));
        }
        world.serverHost.shiftWallClock(Duration.ofHours(-1));

        world.join(ticket(Duration.ZERO));
        assertThat(world.sim.warnings()).singleElement().asString().contains("stepped by -3600");
        start(builder -> builder.set(Security.SPENT_TOKENS_FILE, file));
        world.join(ticket(Duration.ZERO));
    }

    @Test
    void aServerThatStartsWithASlowClockRevivesNoTokenOnceItIsCorrected() {
        Ticket spent = ticket(Duration.ZERO);
        world.join(spent);
        world.serverHost.shiftWallClock(Duration.ofHours(-1));
        start(builder -> builder);
        world.serverHost.shiftWallClock(Duration.ofHours(1));

        assertThat(refusal(spent, Cause.TOKEN_EXPIRED)).contains("before the server started");
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void theFileMayBeALinkThatIsRemadeAtEachStartAndKeepsItsMode() throws IOException {
        Path real = Files.createDirectory(directory.resolve("volume")).resolve("spent");
        Path link = Files.createSymbolicLink(directory.resolve("link"), directory.relativize(real));
        start(builder -> builder.set(Security.SPENT_TOKENS_FILE, Optional.of(link)));
        Ticket spent = ticket(Duration.ZERO);
        world.join(spent);
        Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
        Files.delete(link);
        Files.createSymbolicLink(link, real);
        start(builder -> builder.set(Security.SPENT_TOKENS_FILE, Optional.of(link)));

        refusal(spent, Cause.TOKEN_REUSED);
        assertThat(link).isSymbolicLink();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
                .isEqualTo("rw-r-----");
    }

    @Test
    void oneServerAtATimeHasTheFile() {
        Endpoint.Builder builder = world.host()
                .builder(World.GAME)
                .key(KEY)
                .set(Security.SERVER_NAME, "eu2")
                .set(Security.TOKEN_ISSUERS, List.of(issuer.publicKey()))
                .set(Security.SPENT_TOKENS_FILE, Optional.of(directory.resolve("spent")));
        Endpoint first = builder.listen(1);
        assertThatThrownBy(() -> builder.listen(2)).hasMessageContaining("another server is using it");
        first.close();
        assertThatThrownBy(() -> builder.listen(world.address)).hasMessageNotContaining("another server");
        builder.listen(2).close();
        assertThat(directory.toFile().list()).containsExactly("spent");
    }

    @Test
    void withAFileOnlySpentTokensAreLostToARestart() throws IOException {
        Path file = directory.resolve("spent");
        UnaryOperator<Endpoint.Builder> settings = builder ->
                builder.set(Security.SPENT_TOKENS_FILE, Optional.of(file)).set(Security.CLOCK_SKEW, ofMinutes(1));
        start(settings);
        Ticket ahead = ticket(ofSeconds(50));
        Ticket unspent = ticket(Duration.ZERO);
        world.join(ahead);
        start(settings);

        refusal(ahead, Cause.TOKEN_REUSED);
        world.join(unspent);
        Files.delete(file);
        assertThat(refusal(ticket(Duration.ZERO), Cause.REFUSED)).contains("cannot record");
    }

    @Test
    void aCrashedClientComesBackAtOnceWithAFreshTicket() {
        Party before = world.join(ticket(Duration.ZERO));
        Party after = world.client(before.host.crash(), builder -> builder);
        after.endpoint.connect(ticket(Duration.ZERO));
        world.sim.runUntil(after::hasOutcome, ofMillis(110));
        world.assertTalks(after);
    }

    @Test
    void guestsNeedNoTokenButMayNotShowABadOne() {
        start(builder -> builder.set(Security.ALLOW_GUESTS, true));
        world.join(world.pinned());
        refusal(ticket(TokenIssuer.insecureFromSeed(3), token("eu1", Duration.ZERO)), Cause.TOKEN_FORGED);
    }

    @Test
    void contradictorySettingsAreRefusedAtStartUp() {
        assertThatThrownBy(() -> start(builder -> builder.set(Security.SERVER_NAME, "")))
                .hasMessageContaining("needs a serverName");
        assertThatThrownBy(() -> world.start(
                        builder -> builder.plaintext().set(Security.TOKEN_ISSUERS, List.of(issuer.publicKey()))))
                .hasMessageContaining("needs a key");
    }
}
