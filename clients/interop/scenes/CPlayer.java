import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.tickwire.Channel;
import io.tickwire.Ticket;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimHost;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The C client on a simulated host. The offsets are those of tickwire.h's structures on a 64-bit machine. */
final class CPlayer extends Player {
    static final int MAX_MESSAGE_BYTES = 256 << 10;

    private static final MethodHandle FUNCTION = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final int OPEN = 0;
    private static final int MESSAGE = 1;
    private static final int CLOSE = 7;
    private static final int REDIRECT = 8;
    private static final int SWITCHED = 9;
    private static final int STAYED = 10;
    private static final int LEFT = 11;
    private static final List<String> RETRIES = List.of("LATER", "WITH_NEW_TICKET", "GAME_DECIDES", "NEVER");

    private record Route(int connection, int path) {}

    private record Arrival(Route route, byte[] bytes, long timeNs) {}

    private record Flow(RawSocket socket, InetSocketAddress to) {}

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment event = arena.allocate(56, 8);
    private final MemorySegment buffer = arena.allocate(MAX_MESSAGE_BYTES, 8);
    private final List<Arrival> waiting = new ArrayList<>();
    private final MemorySegment route = arena.allocate(12, 4);
    private final Map<Route, Flow> flows = new LinkedHashMap<>();
    private final SimHost host;
    private final long originNs;
    private final long client;
    private boolean gone;

    CPlayer(SimHost host, Ticket ticket) {
        this.host = host;
        originNs = host.nanoTime();

        MemorySegment channels = arena.allocate(24L * Stage.CHANNELS.size(), 8);
        for (int i = 0; i < Stage.CHANNELS.size(); i++) {
            Channel channel = Stage.CHANNELS.get(i);
            channels.set(ADDRESS, 24L * i, arena.allocateFrom(channel.name()));
            channels.set(JAVA_INT, 24L * i + 8, channel.mode().ordinal());
            channels.set(JAVA_INT, 24L * i + 12, channel.priority());
        }
        MemorySegment config = arena.allocate(56, 8);
        config.set(ADDRESS, 0, arena.allocateFrom(Stage.PROTOCOL.name()));
        config.set(ADDRESS, 8, channels);
        config.set(JAVA_INT, 24, Stage.CHANNELS.size());
        long parsed = arena.allocate(1320, 8).address();
        if ((int) call("ticket_parse", parsed, text(ticket.encode())) != 0
                || (int) call("create", buffer.address(), config.address(), parsed, nowNs()) != 0) {
            throw new IllegalStateException("the C client could not be created");
        }
        client = buffer.get(JAVA_LONG, 0);
    }

    @Override
    void frame() {
        if (gone) {
            return;
        }
        for (Arrival arrival : waiting) {
            buffer.copyFrom(MemorySegment.ofArray(arrival.bytes));
            call("route_input", client, pointTo(arrival.route), buffer.address(), arrival.bytes.length, arrival.timeNs);
        }
        waiting.clear();
        call("advance", client, nowNs());
        while (polls && (int) call("poll", client, event.address()) == 1) {
            handleEvent();
        }
        afterPoll.run();
        flush();
    }

    private void handleEvent() {
        Stage.require(ending == null, "an event came after the close");
        switch (event.get(JAVA_INT, 24)) {
            case OPEN -> opened = true;
            case MESSAGE -> deliver(Stage.CHANNELS.get(event.get(JAVA_INT, 32)), event.get(JAVA_INT, 40));
            case CLOSE -> ending = readEnding();
            case REDIRECT -> answerRedirect();
            case SWITCHED -> switches++;
            case STAYED -> failedJoins.add(readEnding());
            case LEFT -> left.add(readEnding());
            default -> {}
        }
    }

    private void answerRedirect() {
        redirects++;
        switch (answer) {
            case FOLLOW ->
                call(
                        "follow",
                        client,
                        0,
                        arena.allocateFrom(JAVA_BYTE, JOIN_PAYLOAD).address(),
                        JOIN_PAYLOAD.length);
            case DECLINE -> call("decline", client, text(DECLINE_REASON));
            case NONE -> {}
        }
    }

    private Ending readEnding() {
        int cause = event.get(JAVA_INT, 28);
        return new Ending(
                read(call("cause_text", cause)).toUpperCase(Locale.ROOT).replace(' ', '_'),
                read(event.get(JAVA_LONG, 16)),
                event.get(JAVA_INT, 48) != 0,
                (int) event.get(JAVA_LONG, 0),
                RETRIES.get((int) call("cause_retry", cause)));
    }

    private void flush() {
        for (long length; (length = call("route_output", client, route.address(), buffer.address(), nowNs())) > 0; ) {
            Route wanted = new Route(route.get(JAVA_INT, 0), route.get(JAVA_INT, 4));
            byte[] datagram = buffer.asSlice(0, length).toArray(JAVA_BYTE);
            Flow flow = flows.get(wanted);
            if (!(flow == null ? openFlow(wanted, route.get(JAVA_INT, 8), datagram) : sendOn(flow, datagram))) {
                call("route_unreachable", client, route.address(), text("no route"));
            }
        }
        for (Route known : List.copyOf(flows.keySet())) {
            if ((int) call("route_is_needed", client, pointTo(known)) == 0) {
                flows.remove(known).socket.close();
            }
        }
    }

    /** Sends from a new socket to the address that the attempt asks for, or else to the next one with a route. */
    private boolean openFlow(Route wanted, int attempt, byte[] datagram) {
        String name = read(call("route_host", client, route.address(), buffer.address()));
        int port = Short.toUnsignedInt(buffer.get(JAVA_SHORT, 0));
        List<InetSocketAddress> addresses = new ArrayList<>();
        (name.equals(Stage.NAME) ? Stage.ADDRESSES : List.of(name))
                .forEach(ip -> addresses.add(new InetSocketAddress(ip, port)));
        int inUse = flows.keySet().stream()
                .filter(known -> known.connection == wanted.connection)
                .findFirst()
                .map(known -> addresses.indexOf(flows.get(known).to))
                .orElse(0);
        Collections.rotate(addresses, -inUse - attempt);
        RawSocket socket =
                host.rawSocket(0).onDatagram(got -> waiting.add(new Arrival(wanted, got.toBytes(), nowNs())));
        for (InetSocketAddress address : addresses) {
            flows.put(wanted, new Flow(socket, address));
            if (sendOn(flows.get(wanted), datagram)) {
                return true;
            }
        }
        return false;
    }

    private static boolean sendOn(Flow flow, byte[] datagram) {
        try {
            flow.socket.send(flow.to, datagram);
            return true;
        } catch (UncheckedIOException noRoute) {
            return false;
        }
    }

    private long pointTo(Route known) {
        route.set(JAVA_INT, 0, known.connection);
        route.set(JAVA_INT, 4, known.path);
        return route.address();
    }

    @Override
    boolean sendTagged(Channel channel, int length) {
        return (int) call("send_with", client, Stage.CHANNELS.indexOf(channel), buffer.address(), length, length) == 0;
    }

    @Override
    long deliveredTag(Channel channel) {
        return call("delivered_tag", client, Stage.CHANNELS.indexOf(channel));
    }

    @Override
    boolean reply(Channel channel, int length) {
        int caller = (int) call("event_connection", client);
        int index = Stage.CHANNELS.indexOf(channel);
        return (int) call("send_on", client, caller, index, buffer.address(), length, Long.MIN_VALUE) == 0;
    }

    @Override
    boolean send(Channel channel, int length) {
        return (int) call("send", client, Stage.CHANNELS.indexOf(channel), buffer.address(), length) == 0;
    }

    @Override
    void close(String reason) {
        call("close", client, text(reason));
    }

    @Override
    void quit() {
        gone = true;
        flush();
        call("quit", client);
        flush();
    }

    @Override
    Clock serverClock() {
        boolean known = (int) call("server_clock", client, nowNs(), buffer.address()) == 1;
        return known ? new Clock(buffer.get(JAVA_LONG, 0), buffer.get(JAVA_LONG, 8)) : null;
    }

    private long nowNs() {
        return host.nanoTime() - originNs;
    }

    private long text(String text) {
        return arena.allocateFrom(text).address();
    }

    private static String read(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Integer.MAX_VALUE).getString(0);
    }

    /** Each function takes up to seven integers or pointers, and ignores those that it has no use for. */
    private static long call(String name, long... given) {
        long[] x = Arrays.copyOf(given, 7);
        try {
            return (long) FUNCTION.invokeExact(
                    SymbolLookup.loaderLookup().findOrThrow("tickwire_" + name),
                    x[0],
                    x[1],
                    x[2],
                    x[3],
                    x[4],
                    x[5],
                    x[6]);
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }
}
