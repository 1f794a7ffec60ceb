package io.tickwire.tools.load;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.tools.cli.Failure;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Opens the connections over the ramp-up, routes their events to the flows, and notes how they end. */
final class Clients implements Handler {
    private static final int JOINS_PER_STEP = 8;

    final List<Connection> connections = new ArrayList<>();
    final Map<String, Integer> refusals = new TreeMap<>();
    final Map<String, Integer> disconnections = new TreeMap<>();
    int connected;
    int disconnected;
    long strays;
    long lastAnswerNs;

    private final Plan plan;
    private final Endpoint endpoint;
    private final Dialer dialer;
    private final FlowRun[] flows;
    private final BitSet opened = new BitSet();
    private int refused;
    private int maxMessageBytes = Integer.MAX_VALUE;

    Clients(Plan plan, Endpoint endpoint, Dialer dialer, FlowRun[] flows) {
        this.plan = plan;
        this.endpoint = endpoint;
        this.dialer = dialer;
        this.flows = flows;
    }

    /** Starts the connections that are due, within a budget, and returns how long until more are. */
    long joinDue(long elapsedNs) {
        for (int budget = JOINS_PER_STEP; connections.size() < plan.clients(); budget--) {
            int client = connections.size();
            long waitNs = plan.rampUp().toNanos() / plan.clients() * client - elapsedNs;
            if (waitNs > 0 || budget == 0) {
                return Math.max(0, waitNs);
            }
            Connection connection = dialer.connect(endpoint, client);
            connection.attach(client);
            connections.add(connection);
        }
        return Long.MAX_VALUE;
    }

    /** Fails the run if a flow's messages are more than both ends allow. */
    void checkSizes() {
        for (FlowRun run : flows) {
            int bytes = Math.max(run.flow.upBytes(), run.flow.downBytes());
            if (bytes > maxMessageBytes) {
                throw Failure.usage(
                        "size " + bytes + " is above the connection's maxMessageBytes of " + maxMessageBytes);
            }
        }
    }

    boolean areSettled() {
        return connected + refused == plan.clients();
    }

    int online() {
        return connected - disconnected;
    }

    @Override
    public void onOpen(Connection connection) {
        connected++;
        opened.set(numberOf(connection));
        maxMessageBytes = Math.min(maxMessageBytes, connection.maxMessageBytes());
        for (FlowRun flow : flows) {
            flow.join(numberOf(connection), connection);
        }
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        lastAnswerNs = endpoint.nanoTime();
        if (message.length() < Payload.HEADER_BYTES || Payload.flowIndexOf(message) >= flows.length) {
            strays++;
        } else {
            flows[Payload.flowIndexOf(message)].onAnswer(numberOf(connection), message, lastAnswerNs);
        }
    }

    @Override
    public void onWritable(Connection connection, Channel channel) {
        for (FlowRun flow : flows) {
            flow.onWritable(numberOf(connection));
        }
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        if (opened.get(numberOf(connection))) {
            disconnected++;
            disconnections.merge(reason.toString(), 1, Integer::sum);
        } else {
            refused++;
            refusals.merge(reason.toString(), 1, Integer::sum);
        }
    }

    private static int numberOf(Connection connection) {
        return (Integer) requireNonNull(connection.attachment());
    }
}
