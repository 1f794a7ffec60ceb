package io.tickwire.load;

import io.tickwire.ConnectionStats;
import java.util.List;

/** The clients' own figures, summed. Bytes are UDP payload. */
public record ClientTraffic(
        long datagramsSent,
        long datagramsReceived,
        long datagramsLost,
        long bytesSent,
        long bytesReceived,
        long blocksResent,
        long blocksRepeated,
        long paritySent,
        long datagramsRecovered) {
    static final ClientTraffic NONE = new ClientTraffic(0, 0, 0, 0, 0, 0, 0, 0, 0);

    /** This runs as the measurement begins, where linking a stream's lambdas would delay the first messages. */
    static ClientTraffic of(List<LoadClient> clients) {
        ClientTraffic sum = NONE;
        for (LoadClient client : clients) {
            sum = sum.plus(client.earlierTraffic).plus(of(client.connection().stats()));
            for (int i = 0; i < client.closing.size(); i++) {
                sum = sum.plus(of(client.closing.get(i).from.stats()));
            }
        }
        return sum;
    }

    static ClientTraffic of(ConnectionStats stats) {
        return new ClientTraffic(
                stats.datagramsSent(),
                stats.datagramsReceived(),
                stats.datagramsLost(),
                stats.bytesSent(),
                stats.bytesReceived(),
                stats.blocksResent(),
                stats.blocksRepeated(),
                stats.paritySent(),
                stats.datagramsRecovered());
    }

    ClientTraffic plus(ClientTraffic other) {
        return add(1, other);
    }

    ClientTraffic minus(ClientTraffic other) {
        return add(-1, other);
    }

    private ClientTraffic add(int sign, ClientTraffic other) {
        return new ClientTraffic(
                datagramsSent + sign * other.datagramsSent,
                datagramsReceived + sign * other.datagramsReceived,
                datagramsLost + sign * other.datagramsLost,
                bytesSent + sign * other.bytesSent,
                bytesReceived + sign * other.bytesReceived,
                blocksResent + sign * other.blocksResent,
                blocksRepeated + sign * other.blocksRepeated,
                paritySent + sign * other.paritySent,
                datagramsRecovered + sign * other.datagramsRecovered);
    }
}
