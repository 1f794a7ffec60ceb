package io.tickwire.internal.system;

import io.tickwire.internal.host.Duty;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.socket.websocket.WebSocketNetwork;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.thread.Daemons;
import io.tickwire.internal.thread.ShortParks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** The machine that the JVM runs on. */
public final class SystemHost implements Host {
    private final RandomGenerator random = new SecureRandom();
    private final ExecutorService background = Daemons.onDemand("tickwire-background");
    private final ExecutorService lookUps = Daemons.onDemand("tickwire-look-up");

    // The log has its own thread, so that a slow appender holds nothing else up.
    private final ExecutorService logWriter = Daemons.onDemand("tickwire-log");
    private final Log log = new ThrottledLog(System.getLogger("io.tickwire"), logWriter, System::nanoTime);

    private final ShortParks pauses = new ShortParks();

    private volatile Consumer<Throwable> deathListener = cause -> log.warn("a thread died", cause);

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public long epochMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Log log() {
        return log;
    }

    @Override
    public Network openNetwork(Settings settings, Counters counters) {
        try {
            return new WebSocketNetwork(Networks.open(settings, counters, log));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot open the network: " + e.getMessage(), e);
        }
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The yield is a courtesy, and nothing depends on it.
    public Executor background() {
        return job -> background.execute(() -> {
            try {
                job.run();
            } catch (Throwable cause) {
                deathListener.accept(cause);
            }
            // Key agreements come back to back in a rush of joins. A pause lets a game's thread have this core.
            if (pauses.areShort(System.nanoTime())) {
                pauses.park(1);
            } else {
                Thread.yield();
            }
        });
    }

    @Override
    public Executor lookUps() {
        return lookUps;
    }

    @Override
    public List<InetAddress> resolve(String hostName) throws UnknownHostException {
        try {
            return List.of(InetAddress.getAllByName(hostName));
        } catch (UnknownHostException e) {
            UnknownHostException failure = new UnknownHostException("unknown host " + hostName);
            failure.initCause(e);
            throw failure;
        }
    }

    @Override
    public Runner start(Duty duty) {
        return new DutyThread(duty, deathListener);
    }

    @Override
    public void onThreadDeath(Consumer<Throwable> listener) {
        deathListener = listener;
    }

    @Override
    public boolean canBlock() {
        return true;
    }

    /** Tasks already given still run, but nothing waits for them: a name look-up cannot be interrupted. */
    @Override
    public void close() {
        background.shutdown();
        lookUps.shutdown();
        logWriter.shutdown();
    }
}
