import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Key;
import io.tickwire.Message;
import io.tickwire.Protocol;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.gateway.Gateway;
import io.tickwire.transfer.Transfers;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.agrona.concurrent.UnsafeBuffer;

/** Two servers behind a gateway, for package.test.ts. Each echoes, and does what the command channel says. */
public final class TestServer implements Handler {
    private static final Channel COMMAND = Channel.reliable("command");
    private static final Protocol PROTOCOL = Protocol.of(
            "test/1",
            COMMAND,
            Channel.reliable("reliable"),
            Channel.unreliable("unreliable"),
            Channel.latest("latest"));
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
    private static final Gateway GATEWAY = Gateway.builder().listen(ANY_PORT);

    private final String name;
    private final Key key = Key.generate();
    private final Endpoint endpoint = Endpoint.builder(PROTOCOL).key(key).listen(ANY_PORT);
    private final Transfers<Connection> transfers = Transfers.of(endpoint);

    private TestServer(String name) {
        this.name = name;
        GATEWAY.addServer(name, endpoint.localAddress());
        Ticket direct = Ticket.pinned(endpoint.localAddress(), key.publicKey());
        System.out.println(name + " key " + key.publicKey());
        System.out.println(name + " direct " + direct.encode());
        System.out.println(name + " ticket "
                + direct.withGateway(GATEWAY.address("127.0.0.1", name)).encode());
        System.out.println(name + " unknown "
                + direct.withGateway(GATEWAY.address("127.0.0.1", "unknown")).encode());
        new Thread(() -> {
                    while (true) {
                        endpoint.poll(this, 1024, Duration.ofSeconds(1));
                    }
                })
                .start();
    }

    public static void main(String[] args) {
        new TestServer("first");
        new TestServer("second");
        System.out.println("gateway port " + GATEWAY.localAddress().getPort());
        System.out.println("gateway hash " + GATEWAY.certificateHashes().get(0));
    }

    @Override
    public void onJoin(JoinRequest request) {
        String payload = new String(request.payload(), UTF_8);
        if (payload.isEmpty()) {
            request.accept(name);
        } else {
            request.refuse("not with " + payload);
        }
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        if (message.channel() == COMMAND) {
            obey(connection, new String(message.toBytes(), UTF_8).split(" "));
        } else if (connection.send(message) == SendResult.BACK_PRESSURED) {
            message.defer();
        }
    }

    @Override
    public void onWritable(Connection connection, Channel channel) {
        connection.resume(channel);
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        System.out.println(name + " closed " + reason);
    }

    private void obey(Connection connection, String[] words) {
        switch (words[0]) {
            case "kick" -> connection.kick(Integer.parseInt(words[1]), words[2]);
            case "redirect" -> connection.redirect(Ticket.parse(words[1]));
            case "time" ->
                connection.send(
                        COMMAND, Double.toString(endpoint.nanoTime() / 1e6).getBytes(UTF_8));
            case "download" -> {
                byte[] payload = new byte[Integer.parseInt(words[2])];
                for (int at = 0; at < payload.length; at++) {
                    payload[at] = (byte) (at % 251);
                }
                transfers.send(connection, Integer.parseInt(words[1]), new UnsafeBuffer(payload), done -> {});
            }
            case "drop-sessions" -> {
                GATEWAY.remove(name);
                GATEWAY.addServer(name, endpoint.localAddress());
            }
            default -> connection.close("no such command: " + words[0]);
        }
    }
}
