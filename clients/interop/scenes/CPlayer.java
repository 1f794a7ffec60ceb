import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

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
import java.util.List;
import java.util.Locale;

/** The C client on a simulated host. The offsets are those of tickwire.h's structures on a 64-bit machine. */
final class CPlayer extends Player {
    static final int MAX_MESSAGE_BYTES = 256 << 10;

    private static final MethodHandle FUNCTION = Linker.nativeLinker()
            .downcallHandle(FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final int OPEN = 0;
    private static final int MESSAGE = 1;
    private static final int CLOSE = 7;

    private record Arrival(byte[] bytes, long timeNs) {}

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment event = arena.allocate(56, 8);
    private final MemorySegment buffer = arena.allocate(MAX_MESSAGE_BYTES, 8);
    private final List<Arrival> waiting = new ArrayList<>();
    private final SimHost host;
    private final RawSocket socket;
    private final InetSocketAddress server;
    private final long originNs;
    private final long client;
    private boolean gone;

    CPlayer(SimHost host, Ticket ticket) {
        this.host = host;
        originNs = host.nanoTime();
        server = new InetSocketAddress(ticket.address().getHostString(), ticket.address().getPort());
        socket = host.rawSocket(0).onDatagram(datagram -> waiting.add(new Arrival(datagram.toBytes(), nowNs())));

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
            call("input", client, buffer.address(), arrival.bytes.length, arrival.timeNs);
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
        switch (event.get(JAVA_INT, 24)) {
            case OPEN -> opened = true;
            case MESSAGE -> deliver(Stage.CHANNELS.get(event.get(JAVA_INT, 32)), event.get(JAVA_INT, 40));
            case CLOSE ->
                ending = new Ending(
                        read(call("cause_text", event.get(JAVA_INT, 28))).toUpperCase(Locale.ROOT).replace(' ', '_'),
                        read(event.get(JAVA_LONG, 16)),
                        event.get(JAVA_INT, 48) != 0,
                        (int) event.get(JAVA_LONG, 0));
            default -> {}
        }
    }

    private void flush() {
        for (long length; (length = call("output", client, buffer.address(), nowNs())) > 0; ) {
            try {
                socket.send(server, buffer.asSlice(0, length).toArray(JAVA_BYTE));
            } catch (UncheckedIOException noRoute) {
                call("unreachable", client, text("no route"));
            }
        }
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
    long serverTimeNs() {
        call("get_stats", client, buffer.address());
        return nowNs() + buffer.get(JAVA_LONG, 16);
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

    /** Each function takes up to four integers or pointers, which travel in registers. */
    private static long call(String name, long... given) {
        long[] x = Arrays.copyOf(given, 4);
        try {
            return (long) FUNCTION.invokeExact(
                    SymbolLookup.loaderLookup().findOrThrow("tickwire_" + name), x[0], x[1], x[2], x[3]);
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
    }
}
