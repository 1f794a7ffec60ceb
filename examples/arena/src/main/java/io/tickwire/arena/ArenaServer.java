package io.tickwire.arena;

import static java.time.Duration.ofSeconds;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs a lobby and each of its matches on a thread of its own, says whether they are well, and winds them down. */
public final class ArenaServer implements AutoCloseable {
    /** How long the last messages and the reason for closing get to reach the players. */
    public static final Duration FAREWELL = ofSeconds(2);

    private static final Duration LONGEST_STALL = ofSeconds(2);
    private static final long CHECK_MS = 20;

    private final Lobby lobby;
    private final List<TickThread> threads = new ArrayList<>();

    public ArenaServer(Lobby lobby) {
        this.lobby = lobby;
        threads.add(new TickThread("lobby", lobby::tick));
        for (Match match : lobby.matches) {
            threads.add(new TickThread("match-" + threads.size(), match::tick));
        }
        threads.forEach(Thread::start);
    }

    public InetSocketAddress address() {
        return lobby.endpoint.localAddress();
    }

    /** Tells whether no seat is in use or held. */
    boolean isEmpty() {
        return lobby.seats.count() == 0;
    }

    /** Is false for good once a thread of the game or the engine has died. */
    boolean isAlive() {
        return lobby.endpoint.isAlive() && threads.stream().allMatch(Thread::isAlive);
    }

    /** Is also false while a tick hangs. */
    public boolean isHealthy() {
        return isAlive() && threads.stream().allMatch(thread -> thread.hasTickedWithin(LONGEST_STALL));
    }

    /**
     * Takes no new players, lets the others play until they have left, for the neighbour if there is one, or
     * {@code grace} is over, and then sends them off.
     */
    public void drain(Duration grace) throws InterruptedException {
        lobby.closeDoors("the server is shutting down");
        awaitNoConnections(grace);
        lobby.endpoint.drain("the server has shut down", FAREWELL);
        awaitNoConnections(FAREWELL);
    }

    private void awaitNoConnections(Duration patience) throws InterruptedException {
        long deadlineNs = System.nanoTime() + patience.toNanos();
        while (lobby.endpoint.connectionCount() > 0 && System.nanoTime() - deadlineNs < 0) {
            Thread.sleep(CHECK_MS);
        }
    }

    /** Stops at once. Call {@link #drain} first to let the players finish. */
    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
        lobby.endpoint.close();
    }
}
