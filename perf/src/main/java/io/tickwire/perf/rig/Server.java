package io.tickwire.perf.rig;

import io.tickwire.perf.peer.Inbox;
import io.tickwire.perf.peer.Link;
import io.tickwire.perf.peer.MapDownloads;
import io.tickwire.perf.peer.Node;
import io.tickwire.perf.peer.Setup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Queue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The server's JVM. It checks and counts every message, echoes if the workload does, and reports on request. */
public final class Server {
    static final String PORTS = "ports ";
    static final String USAGE = "usage ";
    static final String MEMORY = "memory ";

    /** Long enough to cost nothing when idle, and short enough to answer the parent soon. */
    private static final int WAIT_MS = 100;

    private final Setup setup;
    private final boolean reliable;
    private long messages;
    private long faults;
    private int accepted;
    private @Nullable MapDownloads maps;

    private Server(Trial trial) {
        Setup clients = trial.workload().setup();
        setup = clients.waitMs() == 0 ? clients : clients.withWaitMs(WAIT_MS);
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
                } else {
                    return messages;
                }
            }
        }
    }

    private void turn(Node node) throws IOException {
        node.poll(true);
        node.flush();
        if (faults > 0) {
            throw new IOException("the server met a message that was out of order or damaged, or could not echo one");
        }
    }

    private Inbox accept(Link link) {
        if (++accepted > setup.connections() && maps != null) {
            maps.sendTo(link);
        }
        Ledger ledger = new Ledger(reliable);
        return (buffer, offset, length) -> {
            messages++;
            try {
                if (!ledger.accept(buffer, offset, length) || (setup.echo() && !link.offer(buffer, offset, length))) {
                    faults++;
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }
}
