import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Key;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.Security;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.TokenIssuer;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One zone of the world in which the built packages are tried. It admits by ticket, offers a map, answers each call
 * with the call's first four bytes and the zone's letter, and obeys the client's commands.
 *
 * <p>Its arguments are the letter, and the directory that holds server.key and issuer.pub.
 */
public final class ZoneServer implements Handler, TransferListener {
    private static final Channel CALLS = Channel.reliable("calls");
    private static final Channel COMMANDS = Channel.reliable("commands");
    private static final Protocol PROTOCOL = Protocol.of("zones/1", CALLS, COMMANDS, Channel.unreliable("effects"));
    private static final int MAP = 3;
    private static final int MAP_BYTES = 500_000;

    private final Endpoint endpoint;
    private final Transfers<Connection> transfers;
    private final byte letter;
    private final Set<Connection> hung = new HashSet<>();
    private final ByteBuffer map = ByteBuffer.allocateDirect(MAP_BYTES);

    private ZoneServer(Endpoint endpoint, byte letter) {
        this.endpoint = endpoint;
        this.letter = letter;
        transfers = Transfers.of(endpoint);
        for (int i = 0; i < MAP_BYTES; i++) {
            map.put(i, (byte) (i % 251));
        }
    }

    public static void main(String[] args) throws IOException {
        Path keys = Path.of(args[1]);
        TokenIssuer.Public issuer = TokenIssuer.Public.parse(
                Files.readString(keys.resolve("issuer.pub")).strip());
        try (Endpoint endpoint = Endpoint.builder(PROTOCOL)
                .key(Key.load(keys.resolve("server.key")))
                .set(Security.SERVER_NAME, "eu-1")
                .set(Security.TOKEN_ISSUERS, List.of(issuer))
                .listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            ZoneServer zone = new ZoneServer(endpoint, (byte) args[0].charAt(0));
            System.out.println(
                    "listening on 127.0.0.1:" + endpoint.localAddress().getPort());
            while (!Thread.interrupted()) {
                endpoint.poll(zone, 1024, Duration.ofSeconds(1));
            }
        }
    }

    @Override
    public void onOpen(Connection connection) {
        transfers.send(connection, MAP, map, this);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        if (message.channel() == CALLS && hung.contains(connection)) {
            message.defer();
        } else if (message.channel() == CALLS) {
            byte[] answer = Arrays.copyOf(message.toBytes(), Integer.BYTES + 1);
            answer[Integer.BYTES] = letter;
            if (connection.send(CALLS, answer) == SendResult.BACK_PRESSURED) {
                connection.kick(0, "no room for an answer");
            }
        } else if (message.channel() == COMMANDS) {
            obey(connection, new String(message.toBytes(), UTF_8).split(" "));
        }
    }

    private void obey(Connection connection, String[] words) {
        switch (words[0]) {
            case "redirect" -> connection.redirect(Ticket.parse(words[1]));
            case "time" -> tell(connection, Long.toString(endpoint.nanoTime()));
            case "hang" -> {
                hung.add(connection);
                tell(connection, "hung");
            }
            case "kick" -> connection.kick(Integer.parseInt(words[1]), "n\u00e4chstes Mal");
            default -> connection.kick(0, "unknown command");
        }
    }

    @Override
    public void onRedirectFailed(Connection connection, CloseReason reason) {
        tell(connection, reason.cause().name());
    }

    @Override
    public void onCompleted(Transfer transfer) {}

    /** A client need not take the map. */
    @Override
    public void onAborted(Transfer transfer, AbortReason reason) {}

    private static void tell(Connection connection, String text) {
        connection.send(COMMANDS, text.getBytes(UTF_8));
    }
}
