package io.tickwire.internal.socket;

import static io.tickwire.internal.socket.Echoes.onCaller;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.Sockets.Path;
import io.tickwire.internal.socket.Paths.OnEachPath;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/** What a server allocates on real sockets. {@code -Dtickwire.datagrams=1000000} makes each measurement longer. */
class SocketGarbageTest {
    private static final int DATAGRAMS = Integer.getInteger("tickwire.datagrams", 3_000);
    private static final int ATTEMPTS = 30;

    /** An {@code InetSocketAddress} with its holder, an {@code Inet4Address} with its holder, and four bytes. */
    private static final int JDK_ADDRESS_BYTES = 120;

    @OnEachPath
    void shouldMakeNoGarbageWithOneSender(Path path) {
        assertBytesPerDatagram(path, 1, 0);
    }

    @OnEachPath
    void shouldMakeNoGarbageButTheJdksAddressWithManySenders(Path path) {
        assertBytesPerDatagram(
                path, Integer.getInteger("tickwire.senders", 64), path == Path.LINUX ? 0 : JDK_ADDRESS_BYTES);
    }

    /** What only the optimising compiler removes comes back whenever its inlining falls out differently. */
    @Test
    @EnabledIf("io.tickwire.internal.socket.Paths#hasLinux")
    void shouldNotOweItToEscapeAnalysis() throws InterruptedException {
        Command result = Command.run("", Command.java(WithoutOptimiser.class).toArray(String[]::new));
        assertThat(result.status()).as(result.output()).isZero();
    }

    static final class WithoutOptimiser {
        private WithoutOptimiser() {}

        public static void main(String[] args) {
            assertBytesPerDatagram(Path.LINUX, 16, 0);
        }
    }

    private static void assertBytesPerDatagram(Path path, int senders, int limit) {
        try (Match match = new Match(onCaller(path), onCaller(path), senders)) {
            assertBytesPerDatagram(match, limit);
        }
    }

    /** Warm-up lasts until a measurement is within the limit; garbage for each datagram would spoil them all. */
    static void assertBytesPerDatagram(Match match, int limit) {
        int senders = match.atPlayers.opened.size();
        match.play(Math.max(DATAGRAMS / 10, 3_000) / senders);
        double bytesPerDatagram = Double.MAX_VALUE;
        for (int attempt = 0; attempt < ATTEMPTS && bytesPerDatagram > limit; attempt++) {
            long datagramsBefore = datagramsReceived(match);
            match.serverGarbageBytes = 0;
            match.playersGarbageBytes = 0;
            match.play(DATAGRAMS / senders);
            long datagrams = datagramsReceived(match) - datagramsBefore;
            bytesPerDatagram = (double) match.serverGarbageBytes / datagrams;
            System.out.printf(
                    "%s, %d senders, %d datagrams: %d bytes at the server, %d at the senders%n",
                    match.server.socketPath(), senders, datagrams, match.serverGarbageBytes, match.playersGarbageBytes);
        }
        assertThat(bytesPerDatagram).isBetween(0.0, (double) limit);
    }

    private static long datagramsReceived(Match match) {
        return match.atServer.opened.stream()
                .mapToLong(player -> player.stats().datagramsReceived())
                .sum();
    }
}
