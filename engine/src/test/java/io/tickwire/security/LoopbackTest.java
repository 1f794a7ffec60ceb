package io.tickwire.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Key;
import io.tickwire.Message;
import io.tickwire.Security;
import io.tickwire.Ticket;
import io.tickwire.Token;
import io.tickwire.TokenIssuer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The flow of docs/security.md on real sockets, threads and clocks. */
class LoopbackTest {
    private final List<String> events = new ArrayList<>();
    private final Handler recorder = new Handler() {
        @Override
        public void onJoin(JoinRequest request) {
            events.add("join " + request.token().orElseThrow().playerId());
            new Thread(request::accept).start();
        }

        @Override
        public void onOpen(Connection connection) {
            connection.send(World.CHAT, "hello".getBytes(UTF_8));
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            events.add(new String(message.toBytes(), UTF_8));
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            events.add(reason.cause().name());
        }
    };

    @Test
    void aTicketFromAMatchmakerLetsItsPlayerInOnce(@TempDir Path directory) {
        Key key = Key.loadOrCreate(directory.resolve("server.key"));
        TokenIssuer issuer = TokenIssuer.loadOrCreate(directory.resolve("issuer.key"));
        try (Endpoint server = Endpoint.builder(World.GAME)
                        .key(key)
                        .set(Security.SERVER_NAME, "eu1")
                        .set(Security.TOKEN_ISSUERS, List.of(issuer.publicKey()))
                        .listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                Endpoint client = Endpoint.builder(World.GAME).open()) {
            Token token = Token.of("ada", "eu1", Instant.now(), ofSeconds(30));
            String text =
                    issuer.issue(server.localAddress(), key.publicKey(), token).encode();

            client.connect(Ticket.parse(text));
            pollUntil(3, server, client);
            client.connect(Ticket.parse(text));
            pollUntil(4, server, client);
        }
        assertThat(events).containsExactly("join ada", "hello", "hello", Cause.TOKEN_REUSED.name());
    }

    private void pollUntil(int count, Endpoint server, Endpoint client) {
        for (int turn = 0; turn < 2000 && events.size() < count; turn++) {
            server.poll(recorder, 16, ofMillis(5));
            client.poll(recorder, 16, ofMillis(5));
        }
    }
}
