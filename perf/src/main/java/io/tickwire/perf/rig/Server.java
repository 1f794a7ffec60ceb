package io.tickwire.perf.rig;

import com.google.gson.Gson;
import io.tickwire.perf.peer.Inbox;
import io.tickwire.perf.peer.MapDownloads;
import io.tickwire.perf.peer.Node;
import io.tickwire.perf.peer.Outlet;
import io.tickwire.perf.peer.Setup;
import io.tickwire.perf.peer.Setup.Exchange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.stream.Collectors;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The server's JVM. It checks and counts every message, answers as the workload says, and reports on request. */
public final class Server {
    static final String PORTS = "ports ";
    static final String USAGE = "usage ";
    static final String MEMORY = "memory ";
    static final String RESTART = "restart";
    static final String LATENCIES = "latencies ";

    /** Long enough to cost nothing when idle, and short enough to answer the parent soon. */
    private static final int WAIT_MS = 100;

    private final Setup setup;
    private final boolean reliable;
    private final TrialLatencies oneWay = new TrialLatencies();
    private final Broadcast broadcast = new Broadcast();
    private long messages;
    private long faults;
    private int accepted;
    private @Nullable MapDownloads maps;

    private Server(Trial trial) {
        Setup clients = trial.workload().setup();
        setup = switch (clients.exchange()) {
            case ECHO, STREAM, ONE_WAY -> clients.waitMs() == 0 ? clients : clients.withWaitMs(WAIT_MS);
            case TICK -> clients;
            case GAME_LOOP -> clients.withWaitMs(0);
        };
        reliable = trial.peer().isReliable();
    }

    public static void main(String[] arguments) {
        Trial trial = Trial.parse(arguments);
        Trial.exitAfter(() -> new Server(trial).serve(trial));
    }

    private long serve(Trial trial) throws IOException {
        Queue<String> commands = Child.commandsFromParent();
        try (Node node = trial.peer().open(setup)) {
            System.out.println(PORTS
                    + node.listen(this::accept).stream().map(String::valueOf).collect(Collectors.joining(" ")));
            if (trial.workload() == Workload.DOWNLOAD) {
                maps = new MapDownloads(node);
            }
            while (true) {
                String command = commands.poll();
                if (command == null) {
                    turn(node);
                } else if (command.equals(USAGE)) {
                    System.out.println(USAGE
                            + Usage.sample(messages, node.datagramsReceived()).format());
                } else if (command.equals(MEMORY)) {
                    System.out.println(MEMORY + Usage.retainedBytes());
                } else if (command.equals(RESTART)) {
                    oneWay.restart();
                } else if (command.equals(LATENCIES)) {
                    System.out.println(LATENCIES + new Gson().toJson(oneWay.save(trial)));
                } else {
                    return messages;
                }
            }
        }
    }

    private void turn(Node node) throws IOException {
        // A game loop starts with the first input: handshakes at one step a tick would take minutes.
        if (setup.exchange() == Exchange.GAME_LOOP && messages > 0) {
            broadcast.sleepUntilDue();
            readAll(node);
        } else {
            node.poll(true);
        }
        if (setup.ticks()) {
            broadcast.offerDue(System.nanoTime());
        }
        node.flush();
        if (faults > 0) {
            throw new IOException("the server met a message that was out of order or damaged, or could not echo one");
        }
    }

    private void readAll(Node node) throws IOException {
        long before;
        do {
            before = messages;
            node.poll(false);
        } while (messages > before);
    }

    private Inbox accept(Outlet link) {
        if (++accepted > setup.connections() && maps != null) {
            maps.sendTo(link);
        }
        Ledger ledger = new Ledger(reliable);
        Inbox answer = switch (setup.exchange()) {
            case ECHO -> (buffer, offset, length) -> echo(link, buffer, offset, length);
            case STREAM -> (buffer, offset, length) -> {};
            // The JVMs of one machine read the same monotonic clock.
            case ONE_WAY -> (buffer, offset, length) -> oneWay.record(Ledger.dueNs(buffer, offset), System.nanoTime());
            case TICK, GAME_LOOP -> {
                Broadcast.Seat seat = broadcast.seat(link, ledger);
                yield (buffer, offset, length) -> seat.onInput();
            }
        };
        return (buffer, offset, length) -> {
            messages++;
            if (ledger.accept(buffer, offset, length)) {
                answer.onMessage(buffer, offset, length);
            } else {
                faults++;
            }
        };
    }

    private void echo(Outlet link, DirectBuffer buffer, int offset, int length) {
        try {
            faults += link.offer(buffer, offset, length) ? 0 : 1;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
