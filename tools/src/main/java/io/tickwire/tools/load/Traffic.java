package io.tickwire.tools.load;

import io.tickwire.Connection;
import io.tickwire.ConnectionStats;
import java.util.List;
import java.util.function.ToLongFunction;

/** The clients' own figures, summed. Bytes are UDP payload. */
public record Traffic(
        long datagramsSent,
        long datagramsReceived,
        long datagramsLost,
        long bytesSent,
        long bytesReceived,
        long blocksResent,
        long blocksRepeated) {
    static final Traffic NONE = new Traffic(0, 0, 0, 0, 0, 0, 0);

    /** Returns what the connections have done since they had done {@code before}. */
    static Traffic since(Traffic before, List<Connection> connections) {
        return new Traffic(
                sum(connections, ConnectionStats::datagramsSent) - before.datagramsSent,
                sum(connections, ConnectionStats::datagramsReceived) - before.datagramsReceived,
                sum(connections, ConnectionStats::datagramsLost) - before.datagramsLost,
                sum(connections, ConnectionStats::bytesSent) - before.bytesSent,
                sum(connections, ConnectionStats::bytesReceived) - before.bytesReceived,
                sum(connections, ConnectionStats::blocksResent) - before.blocksResent,
                sum(connections, ConnectionStats::blocksRepeated) - before.blocksRepeated);
    }

    private static long sum(List<Connection> connections, ToLongFunction<ConnectionStats> figure) {
        return connections.stream().map(Connection::stats).mapToLong(figure).sum();
    }
}
