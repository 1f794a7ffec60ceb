package io.tickwire.perf.rig;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.tickwire.perf.peer.Node;
import io.tickwire.perf.peer.Outlet;
import io.tickwire.perf.peer.Setup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** The client end of a trial: its connections, and the count and timing of what they send and get back. */
final class Clients implements AutoCloseable {
    /** One pass of a traffic loop. */
    interface Turn {
        void run(long nowNs) throws IOException;

        /** Forgets what cold code has left undone, so that it does not reach the measurement. */
        default void dropBacklog() {}
    }

    /** What is waited for. */
    interface Condition {
        boolean holds() throws IOException;
    }

    private static final long PATIENCE_NS = SECONDS.toNanos(20);

    final Node node;
    final TrialLatencies latencies = new TrialLatencies();
    private final boolean reliable;
    private final Setup setup;
    private final List<Outlet> links = new ArrayList<>();
    private final List<Ledger> ledgers = new ArrayList<>();
    private final UnsafeBuffer message = new UnsafeBuffer(0, 0);
    private Turn afterMessage = nowNs -> {};
    private int opened;
    private long sent;
    private long received;
    private long faults;

    Clients(Trial trial, Node node) {
        this.node = node;
        reliable = trial.peer().isReliable();
        setup = trial.workload().setup();
    }

    /** Opens the workload's connections. */
    static Clients connect(Trial trial, List<InetSocketAddress> server) throws IOException {
        Setup setup = trial.workload().setup();
        Clients clients = new Clients(trial, trial.peer().open(setup));
        clients.growTo(server, setup.connections());
        return clients;
    }

    /** Opens connections, a hundred at a time, until there are at least so many. */
    void growTo(List<InetSocketAddress> server, int total) throws IOException {
        while (count() < total) {
            join(server, Math.min(100, total - count()));
        }
    }

    /** Starts connections all at once, and waits until they are open. */
    void join(List<InetSocketAddress> server, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            Ledger ledger = new Ledger(reliable && setup.exchange() != Setup.Exchange.GAME_LOOP);
            ledgers.add(ledger);
            links.add(node.connect(server, (buffer, offset, length) -> {
                received++;
                if (ledger.accept(buffer, offset, length)) {
                    onMessage(Ledger.dueNs(buffer, offset), System.nanoTime());
                } else {
                    faults++;
                }
            }));
        }
        if (!pollUntil(this::allOpen)) {
            throw new IOException("a connection did not open");
        }
        int bytes = setup.messageBytes() == Setup.FULL ? links.get(0).fullMessageBytes() : setup.messageBytes();
        message.wrap(ByteBuffer.allocateDirect(bytes));
    }

    private void onMessage(long dueNs, long nowNs) {
        latencies.record(dueNs, nowNs);
        try {
            afterMessage.run(nowNs);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets what runs inside the transport's callback, after each message. */
    void afterEachMessage(Turn turn) {
        afterMessage = turn;
    }

    private boolean allOpen() {
        while (opened < links.size() && links.get(opened).isOpen()) {
            opened++;
        }
        return opened == links.size();
    }

    boolean offer(int client, long dueNs) throws IOException {
        boolean taken = ledgers.get(client).offer(links.get(client), message, dueNs);
        if (taken) {
            sent++;
        }
        return taken;
    }

    static void run(Duration duration, Turn turn) throws IOException {
        long endNs = System.nanoTime() + duration.toNanos();
        for (long nowNs = System.nanoTime(); nowNs - endNs < 0; nowNs = System.nanoTime()) {
            turn.run(nowNs);
        }
    }

    /** Keeps the node going until the condition holds, and returns false if it never does. */
    boolean pollUntil(Condition condition) throws IOException {
        long giveUpNs = System.nanoTime() + PATIENCE_NS;
        while (!condition.holds()) {
            if (System.nanoTime() - giveUpNs > 0) {
                return false;
            }
            node.flush();
            node.poll(true);
        }
        return true;
    }

    /** Waits for the last echoes, and throws unless a reliable peer returned each message once, whole and in order. */
    void settle() throws IOException {
        pollUntil(() -> !reliable || received >= sent || faults > 0);
        if (reliable && received < sent) {
            throw new IOException((sent - received) + " of " + sent + " messages never came back");
        }
        requireNoFault();
    }

    void requireNoFault() throws IOException {
        if (faults > 0) {
            throw new IOException(faults + " messages from the server were repeated, out of order or damaged");
        }
    }

    /** Throws unless a reliable peer brings the server every message. */
    void awaitArrivalAt(RemoteServer server) throws IOException {
        if (reliable && !pollUntil(() -> server.usage().messages() == sent)) {
            throw new IOException(server.usage().messages() + " of " + sent + " messages arrived");
        }
    }

    int count() {
        return links.size();
    }

    int messageBytes() {
        return message.capacity();
    }

    long sent() {
        return sent;
    }

    long received() {
        return received;
    }

    Usage usage() {
        return Usage.sample(sent, 0);
    }

    @Override
    public void close() throws IOException {
        node.close();
    }
}
