package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Echoes.repeatUntil;

import io.tickwire.Endpoint;
import io.tickwire.Key;
import io.tickwire.Ticket;
import io.tickwire.Timing;
import java.time.Duration;

/** An encrypted echo server on loopback and its players, each with a socket, all polled by the test's thread. */
final class Match implements AutoCloseable {
    private static final Key KEY = Key.insecureFromSeed(1);

    final Echoes atServer = Echoes.server();
    final Echoes atPlayers = Echoes.players();
    final Endpoint server;
    final Endpoint players;

    /** What the server's polls have allocated, which with {@code Threading.CALLER} covers its agent too. */
    long serverGarbageBytes;

    long playersGarbageBytes;

    Match(Endpoint.Builder serverBuilder, Endpoint.Builder playersBuilder, int playerCount) {
        server = patient(serverBuilder).key(KEY).listen(Echoes.LOOPBACK);
        players = patient(playersBuilder).open();
        for (int i = 0; i < playerCount; i++) {
            players.connect(ticket());
        }
        repeatUntil(() -> atPlayers.opened.size() + atPlayers.closes.size() >= playerCount, this::poll);
    }

    /** A busy machine must not end a test. */
    private static Endpoint.Builder patient(Endpoint.Builder builder) {
        return builder.set(Timing.CONNECT_TIMEOUT, Duration.ofMinutes(1))
                .set(Timing.IDLE_TIMEOUT, Duration.ofMinutes(1));
    }

    Ticket ticket() {
        return Ticket.pinned(server.localAddress(), KEY.publicKey());
    }

    void poll() {
        playersGarbageBytes += poll(players, atPlayers);
        serverGarbageBytes += poll(server, atServer);
    }

    private static long poll(Endpoint endpoint, Echoes handler) {
        long before = Rig.allocatedBytes();
        endpoint.poll(handler, 1_024);
        endpoint.flush();
        return Rig.allocatedBytes() - before;
    }

    /** Has every player send a message and wait for its echo, so many times. */
    void play(int rounds) {
        for (int i = 0; i < rounds; i++) {
            atPlayers.sendOneEach();
            repeatUntil(atPlayers::hasAllEchoes, this::poll);
        }
        atPlayers.assertUnharmed();
    }

    @Override
    public void close() {
        players.close();
        server.close();
    }
}
