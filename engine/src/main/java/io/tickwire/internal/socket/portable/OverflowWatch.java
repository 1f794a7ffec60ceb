package io.tickwire.internal.socket.portable;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.SocketErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Counts the datagrams that the kernel dropped at a channel. The JDK does not tell, but Linux lists the count in
 * {@code /proc}. Reading that is slow, so it is done only after a backlog large enough to have filled the buffer.
 */
final class OverflowWatch {
    private static final Path IPV4_TABLE = Path.of("/proc/net/udp");
    private static final Path IPV6_TABLE = Path.of("/proc/net/udp6");
    private static final boolean SYSTEM_TELLS = Files.isReadable(IPV4_TABLE);
    private static final int LOCAL_ADDRESS_COLUMN = 1;
    private static final int DROPS_COLUMN = 12;

    /** The kernel charges the buffer for its bookkeeping too. This is a generous guess for one datagram. */
    private static final int OVERHEAD_BYTES = 2_048;

    private final DatagramChannel channel;
    private final boolean ipv4Only;
    private final int bufferBytes;
    private final SocketErrors errors;
    private final OccasionalJob lookUp;
    private long backlogBytes;
    private boolean suspected;

    /** Belongs to the thread of the look-up. */
    private long counted;

    OverflowWatch(
            DatagramChannel channel, boolean ipv4Only, int bufferBytes, SocketErrors errors, Executor systemQueries) {
        this.channel = channel;
        this.ipv4Only = ipv4Only;
        this.bufferBytes = bufferBytes;
        this.errors = errors;
        lookUp = new OccasionalJob(systemQueries, this::count);
    }

    void onRead(int length, boolean afterEmptySocket, long nowNs) {
        backlogBytes = (afterEmptySocket ? 0 : backlogBytes) + length + OVERHEAD_BYTES;
        if (SYSTEM_TELLS && (suspected || backlogBytes >= bufferBytes)) {
            suspected = !lookUp.tryStart(nowNs);
        }
    }

    private void count() {
        try (Stream<String> lines = Files.lines(ipv4Only ? IPV4_TABLE : IPV6_TABLE)) {
            String local = asListed(Address.of((InetSocketAddress) channel.getLocalAddress()));
            long drops = lines.filter(line -> line.contains(local))
                    .map(line -> line.strip().split(" +", -1))
                    .filter(columns -> columns.length > DROPS_COLUMN && columns[LOCAL_ADDRESS_COLUMN].equals(local))
                    .mapToLong(columns -> Long.parseLong(columns[DROPS_COLUMN]))
                    .sum();
            if (drops > counted) {
                errors.overflowed(drops - counted);
                counted = drops;
            }
        } catch (IOException | UncheckedIOException | NumberFormatException e) {
            // The channel has closed, or this system's table is not Linux's: there is nothing to count.
        }
    }

    /** The table prints each four bytes of an address as a number in the host's byte order. */
    private String asListed(Address address) {
        ByteBuffer ip = ByteBuffer.allocate(16).putLong(address.high()).putLong(address.low());
        ip.order(ByteOrder.nativeOrder()).position(ipv4Only ? 12 : 0);
        StringBuilder text = new StringBuilder();
        while (ip.hasRemaining()) {
            text.append("%08X".formatted(ip.getInt()));
        }
        return text + ":%04X".formatted(address.port());
    }
}
