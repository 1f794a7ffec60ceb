package io.tickwire.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.SendResult;
import io.tickwire.sim.SimHost;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** An endpoint on the simulator that records its events. */
final class Party implements Handler {
    final SimHost host;
    final Endpoint endpoint;
    final List<JoinRequest> requests = new ArrayList<>();
    final List<Connection> opened = new ArrayList<>();
    final List<CloseReason> closed = new ArrayList<>();
    final List<String> messages = new ArrayList<>();
    Consumer<JoinRequest> decide = JoinRequest::accept;
    Consumer<Connection> greet = connection -> {};

    Party(SimHost host, Endpoint endpoint) {
        this.host = host;
        this.endpoint = endpoint;
        host.afterEachStep(() -> endpoint.poll(this, Integer.MAX_VALUE));
    }

    Connection connection() {
        return opened.get(opened.size() - 1);
    }

    void say(String text) {
        assertThat(connection().send(World.CHAT, text.getBytes(UTF_8))).isEqualTo(SendResult.QUEUED);
    }

    boolean hasOutcome() {
        return !opened.isEmpty() || !closed.isEmpty();
    }

    long counter(String name) {
        return endpoint.counters().get(name);
    }

    /** Returns how many datagrams it has turned down, for any reason. */
    long rejected() {
        return endpoint.counters().entrySet().stream()
                .filter(entry -> entry.getKey().matches("dropped_.*|handshake_(malformed|ignored|forged|bad_cookies)"))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    @Override
    public void onJoin(JoinRequest request) {
        requests.add(request);
        decide.accept(request);
    }

    @Override
    public void onOpen(Connection connection) {
        opened.add(connection);
        greet.accept(connection);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        messages.add(new String(message.toBytes(), UTF_8));
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        closed.add(reason);
    }
}
