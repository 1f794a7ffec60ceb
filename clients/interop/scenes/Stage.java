import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Key;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import io.tickwire.sim.SimHost;
import io.tickwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** A real server and a player's device, 25 ms apart in virtual time. Both run at 60 frames a second. */
final class Stage implements Handler {
    static final Channel CALLS = Channel.reliable("calls");
    static final Channel STATE = Channel.latest("state");
    static final List<Channel> CHANNELS = List.of(CALLS, STATE);
    static final Protocol PROTOCOL = Protocol.of("scenes/1", CALLS, STATE);
    static final Key KEY = Key.insecureFromSeed(1);
    static final String NAME = "game.example";
    static final List<String> ADDRESSES = List.of("fd00::1", "10.0.0.1");

    private static final TokenIssuer ISSUER = TokenIssuer.insecureFromSeed(2);
    private static final Duration FRAME = Duration.ofNanos(16_666_667);

    final Simulation sim;
    final SimHost cloud;
    final SimHost device;
    final List<Integer> receivedLengths = new ArrayList<>();
    UnaryOperator<Endpoint.Builder> settings = builder -> builder;
    Consumer<JoinRequest> onJoin = request -> request.accept(null);
    Consumer<Message> onMessage = message -> {};
    Endpoint server;
    Connection connection;
    CloseReason ending;
    final List<CloseReason> failedRedirects = new ArrayList<>();
    Player player;

    private final BiFunction<SimHost, Ticket, Player> client;
    private int zones;

    Stage(long seed, BiFunction<SimHost, Ticket, Player> client) {
        this.client = client;
        sim = Simulation.withSeed(seed).name(NAME, ADDRESSES.toArray(String[]::new));
        cloud = sim.host("10.0.0.1").addresses("10.0.0.1", "fd00::1").kernelTimestamps(true);
        device = sim.host("10.0.0.2").bothWays(link -> link.delay(ofMillis(25)));
    }

    private Stage(Stage first, String ip) {
        client = first.client;
        sim = first.sim;
        cloud = sim.host(ip).kernelTimestamps(true);
        device = first.device;
        player = first.player;
    }

    /** Returns another server for the same player, which does not listen yet. */
    Stage addZone() {
        return new Stage(this, "10.0.1." + ++zones);
    }

    /** Starts another server, and redirects the player to it. */
    Stage redirect(Stage zone) {
        zone.listen();
        require(connection.redirect(zone.ticket()), "the redirect was not taken");
        return zone;
    }

    CloseReason redirectFails(double seconds, CloseReason.Cause cause) {
        require(within(seconds, () -> !failedRedirects.isEmpty()), "the server saw no failure in " + seconds + " s");
        CloseReason reason = failedRedirects.removeFirst();
        require(reason.cause() == cause, "the server saw " + reason + ", not " + cause);
        return reason;
    }

    void listen() {
        Endpoint started = settings.apply(cloud.builder(PROTOCOL))
                .key(KEY)
                .set(Security.TOKEN_ISSUERS, List.of(ISSUER.publicKey()))
                .set(Security.SERVER_NAME, "eu-1")
                .listen(7777);
        cloud.every(FRAME, () -> started.poll(this, 4096));
        server = started;
    }

    Ticket ticket() {
        Token token = Token.of("ada", "eu-1", cloud.wallClock(), Duration.ofMinutes(5));
        return ISSUER.issue(cloud.address(7777), KEY.publicKey(), token);
    }

    Player dial(Ticket ticket) {
        Player dialing = client.apply(device, ticket);
        device.every(FRAME, dialing::frame);
        player = dialing;
        return dialing;
    }

    /** Starts the server, and lets a player join and play for a second. */
    Player join() {
        return join(ticket());
    }

    Player joinByName() {
        return join(ticket().withAddress(InetSocketAddress.createUnresolved(NAME, 7777)));
    }

    private Player join(Ticket ticket) {
        listen();
        dial(ticket);
        require(within(2, () -> player.opened && connection != null), "the player did not join");
        sim.runFor(ofSeconds(1));
        return player;
    }

    boolean within(double seconds, BooleanSupplier condition) {
        return sim.tryRunUntil(condition, ofMillis((long) (seconds * 1000)));
    }

    /** Waits for the player's connection to end, and requires that cause. */
    Player.Ending playerEnds(double seconds, String cause) {
        require(within(seconds, () -> player.ending != null), "the player saw no end in " + seconds + " s");
        require(player.ending.cause().equals(cause), "the player saw " + player.ending + ", not " + cause);
        String retry = new CloseReason(CloseReason.Cause.valueOf(cause), "", false).retry().name();
        require(player.ending.retry().equals(retry), player.ending + " should advise " + retry);
        return player.ending;
    }

    void serverEnds(double seconds, CloseReason.Cause cause) {
        require(within(seconds, () -> ending != null), "the server saw no end in " + seconds + " s");
        require(ending.cause() == cause, "the server saw " + ending + ", not " + cause);
    }

    /** Requires that the connection is open, and that a call gets through in a second. */
    void playsOn() {
        int before = receivedLengths.size();
        require(player.ending == null && player.send(CALLS, 7), "the player cannot send after " + player.ending);
        require(within(1, () -> receivedLengths.lastIndexOf(7) >= before), "a call did not arrive: " + player.ending);
    }

    static void require(boolean condition, Object otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    @Override
    public void onJoin(JoinRequest request) {
        onJoin.accept(request);
    }

    @Override
    public void onOpen(Connection opened) {
        connection = opened;
    }

    @Override
    public void onMessage(Connection from, Message message) {
        receivedLengths.add(message.length());
        onMessage.accept(message);
    }

    @Override
    public ErrorAction onError(Connection failed, Exception error) {
        return ErrorAction.END_CONNECTION;
    }

    @Override
    public void onRedirectFailed(Connection staying, CloseReason reason) {
        failedRedirects.add(reason);
    }

    @Override
    public void onClose(Connection closed, CloseReason reason) {
        ending = reason;
    }
}
