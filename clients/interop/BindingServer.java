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
import io.tickwire.Ticket;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import io.tickwire.transfer.Transfers;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;

/** A real server for the C# binding's tests. It echoes, and plays the scene that a join payload names. */
public final class BindingServer implements Handler {
    private static final Channel ORDERED = Channel.reliable("ordered");
    private static final Protocol PROTOCOL = Protocol.of(
            "scenes/1",
            ORDERED,
            Channel.reliableUnordered("unordered"),
            Channel.unreliable("unreliable"),
            Channel.latest("latest"),
            Channel.reliable("brief").withTimeToLive(Duration.ofMillis(40)).withoutRepeats());
    private static final int MAP = 3;
    private static final int MAP_BYTES = 1_000_000;

    private final Key key;
    private final Transfers<Connection> transfers;
    private final ByteBuffer map = ByteBuffer.allocateDirect(MAP_BYTES);
    private Connection watcher;

    private BindingServer(Endpoint server, Key key) {
        this.key = key;
        transfers = Transfers.of(server);
        for (int i = 0; i < MAP_BYTES; i++) {
            map.put(i, (byte) (i % 251));
        }
    }

    public static void main(String[] args) {
        Key key = Key.generate();
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        try (Endpoint server = Endpoint.builder(PROTOCOL).key(key).listen(anyPort)) {
            BindingServer scenes = new BindingServer(server, key);
            System.out.println(key.publicKey());
            System.out.println("listening on 127.0.0.1:" + server.localAddress().getPort());
            while (!Thread.interrupted()) {
                server.poll(scenes, 1024, Duration.ofSeconds(1));
            }
        }
    }

    @Override
    public void onJoin(JoinRequest request) {
        String scene = new String(request.payload(), UTF_8);
        if (scene.equals("refuse")) {
            request.refuse("not t\u00f6day");
        } else {
            request.accept(scene);
        }
    }

    @Override
    public void onOpen(Connection connection) {
        switch (String.valueOf(connection.attachment())) {
            case "map" -> transfers.send(connection, MAP, map, closingWithOutcome(connection));
            case "farewell" -> {
                connection.send(ORDERED, new byte[50_000]);
                connection.close("farewell");
            }
            case "watch" -> watcher = connection;
            default -> {}
        }
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        if ("throw".equals(connection.attachment())) {
            throw new IllegalStateException("the scene asks for this");
        }
        if ("kick".equals(connection.attachment())) { // Not in onOpen, where the last release may lose the reason.
            connection.kick(-4003, "cheating");
            return;
        }
        String text = "redirect".equals(connection.attachment()) ? new String(message.toBytes(), UTF_8) : "";
        if (text.startsWith("to ")) {
            redirect(connection, text.substring(3).split(":"));
        } else {
            connection.send(message);
        }
    }

    /** This class also runs on the last release, which has no redirects. */
    private void redirect(Connection connection, String[] address) {
        Ticket ticket = Ticket.pinned(
                InetSocketAddress.createUnresolved(address[0], Integer.parseInt(address[1])), key.publicKey());
        try {
            Connection.class.getMethod("redirect", Ticket.class).invoke(connection, ticket);
        } catch (NoSuchMethodException release) {
            connection.close("no redirects");
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    public void onRedirectFailed(Connection connection, CloseReason reason) {
        connection.send(ORDERED, reason.toString().getBytes(UTF_8));
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        if ("quit".equals(connection.attachment())) {
            watcher.send(ORDERED, reason.cause().name().getBytes(UTF_8));
        }
    }

    private static TransferListener closingWithOutcome(Connection connection) {
        return new TransferListener() {
            @Override
            public void onCompleted(Transfer transfer) {
                connection.close("completed");
            }

            @Override
            public void onAborted(Transfer transfer, AbortReason reason) {
                connection.close(reason.cause().name());
            }
        };
    }
}
