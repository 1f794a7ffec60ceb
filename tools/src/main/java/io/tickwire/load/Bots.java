package io.tickwire.load;

import static java.util.Objects.requireNonNull;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Redirect;
import io.tickwire.SendResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One thread's clients. It connects them over the ramp-up, routes their events to the bots, and notes how they end. */
final class Bots implements Handler {
    private static final int JOINS_PER_STEP = 8;

    final ActionRun[] runs;
    final List<LoadClient> clients = new ArrayList<>();
    final Map<String, Integer> refusals = new TreeMap<>();
    final Map<String, Integer> disconnections = new TreeMap<>();
    final Map<String, Integer> failedRedirects = new TreeMap<>();
    final Waits waits = new Waits();
    int connected;
    int disconnected;
    long strays;
    long lastAnswerNs;

    /** Set while a bot handles an event of a connection that it has left. */
    @Nullable
    HandOff answeringFromBehind;

    private final Plan plan;
    private final Endpoint endpoint;
    private final int thread;
    private final int count;
    private final List<LoadClient> unready = new ArrayList<>();
    private int refused;
    private @Nullable Exception failure;

    /** Takes the client with the thread's number, and every {@code plan.threads()}th after it. */
    Bots(Plan plan, Endpoint endpoint, int thread) {
        this.plan = plan;
        this.endpoint = endpoint;
        this.thread = thread;
        count = (plan.clients() - thread + plan.threads() - 1) / plan.threads();
        runs = plan.actions().stream()
                .map(action -> new ActionRun(action, count, (index, sequence) -> send(index, action, sequence)))
                .toArray(ActionRun[]::new);
    }

    private boolean send(int index, Action action, long sequence) {
        return requireNonNull(clients.get(index).bot).send(action, sequence) == SendResult.QUEUED;
    }

    /** Starts the connections that are due, within a budget, and returns how long until more are. */
    long joinDue(long elapsedNs) {
        for (int budget = JOINS_PER_STEP; clients.size() < count; budget--) {
            int number = thread + clients.size() * plan.threads();
            long waitNs = plan.rampUp().toNanos() / plan.clients() * number - elapsedNs;
            if (waitNs > 0 || budget == 0) {
                return Math.max(0, waitNs);
            }
            LoadClient client =
                    new LoadClient(this, clients.size(), number, plan.dialer().connect(endpoint, number));
            client.connection().attach(client);
            client.dialledNs = endpoint.nanoTime();
            clients.add(client);
        }
        return Long.MAX_VALUE;
    }

    /** Starts the actions of the bots that have become ready, and gives up on those that took too long. */
    void startReadyBots(long nowNs) {
        for (int i = unready.size() - 1; i >= 0; i--) {
            LoadClient client = unready.get(i);
            if (requireNonNull(client.bot).isReady()) {
                start(unready.remove(i));
            } else if (nowNs - client.openedNs > plan.patience().toNanos()) {
                refuse(unready.remove(i), "the bot was not ready within the patience of " + Plan.show(plan.patience()));
                client.connection().close("not ready");
            }
        }
    }

    private void start(LoadClient client) {
        connected++;
        client.playing = true;
        waits.ready.recordValue(endpoint.nanoTime() - client.dialledNs);
        for (ActionRun run : runs) {
            run.schedule.join(client.index);
        }
    }

    private void refuse(LoadClient client, String reason) {
        client.givenUp = true;
        refused++;
        refusals.merge(reason, 1, Integer::sum);
    }

    boolean areSettled() {
        return connected + refused == count;
    }

    int online() {
        return connected - disconnected;
    }

    ActionRun runOf(Action action) {
        for (ActionRun run : runs) {
            if (run.action.equals(action)) {
                return run;
            }
        }
        throw new IllegalArgumentException(action.name() + " is not among the scenario's actions");
    }

    /** Returns the time of an answer that has just come. */
    long noteAnswer() {
        lastAnswerNs = endpoint.nanoTime();
        return lastAnswerNs;
    }

    /** Throws what a bot has thrown, if any did. */
    void checkBots() {
        if (failure != null) {
            throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
        }
    }

    @Override
    public void onOpen(Connection connection) {
        LoadClient client = clientOf(connection);
        HandOff handOff = client.handOff;
        if (handOff != null) {
            switchOver(client, handOff, connection);
            return;
        }
        client.openedNs = endpoint.nanoTime();
        client.heardNs = client.openedNs;
        waits.connect.recordValue(client.openedNs - client.dialledNs);
        client.bot = plan.scenario().newBot(client);
        if (client.bot.isReady()) {
            start(client);
        } else {
            unready.add(client);
        }
    }

    @Override
    public void onRedirect(Connection connection, Redirect redirect) {
        LoadClient client = clientOf(connection);
        HandOff handOff = new HandOff(connection, redirect, endpoint.nanoTime());
        requireNonNull(client.bot).onRedirect(handOff);
        client.handOff = handOff.to == null ? null : handOff;
    }

    private void switchOver(LoadClient client, HandOff handOff, Connection opened) {
        waits.redirect.recordValue(endpoint.nanoTime() - handOff.startNs);
        client.connection = opened;
        if (handOff.earlyEnd == null) {
            client.closing.add(handOff);
        } else {
            client.earlierTraffic = client.earlierTraffic.plus(ClientTraffic.of(handOff.from.stats()));
        }
        for (ActionRun run : runs) {
            handOff.newestAnswers.put(run.action, run.newestAnswered(client.index));
        }
        requireNonNull(client.bot).onRedirected();
        sendOwed(client);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        LoadClient client = clientOf(connection);
        answeringFromBehind = leftBehind(client, connection);
        HandOff handOff = client.handOff;
        if (handOff != null) {
            handOff.gapNs = Math.max(handOff.gapNs, message.arrivalNs() - client.heardNs);
            if (handOff.to == connection) {
                client.handOff = null;
                waits.gap.recordValue(handOff.gapNs);
            }
        }
        client.heardNs = Math.max(client.heardNs, message.arrivalNs());
        if (answeringFromBehind == null) {
            requireNonNull(client.bot).onMessage(message);
        } else {
            requireNonNull(client.bot).onLateMessage(message);
        }
    }

    @Override
    public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
        LoadClient client = clientOf(connection);
        answeringFromBehind = leftBehind(client, connection);
        requireNonNull(client.bot).onReceipt(channel, tag, receipt);
    }

    private static @Nullable HandOff leftBehind(LoadClient client, Connection connection) {
        for (int i = 0; i < client.closing.size(); i++) {
            if (client.closing.get(i).from == connection) {
                return client.closing.get(i);
            }
        }
        return null;
    }

    @Override
    public void onWritable(Connection connection, Channel channel) {
        sendOwed(clientOf(connection));
    }

    private void sendOwed(LoadClient client) {
        for (ActionRun run : runs) {
            run.schedule.sendOwed(client.index);
        }
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        LoadClient client = clientOf(connection);
        HandOff behind = leftBehind(client, connection);
        HandOff joining = client.handOff == null || client.handOff.to == client.connection ? null : client.handOff;
        if (behind != null) {
            client.closing.remove(behind);
            client.earlierTraffic = client.earlierTraffic.plus(ClientTraffic.of(connection.stats()));
        } else if (connection != client.connection) {
            failedRedirects.merge(reason.toString(), 1, Integer::sum);
            if (joining != null && joining.to == connection) {
                client.handOff = null;
                if (joining.earlyEnd != null) {
                    leave(client, joining.earlyEnd);
                }
            }
        } else if (joining != null) {
            joining.earlyEnd = reason; // The bot may still get to the new server.
        } else {
            leave(client, reason);
        }
    }

    private void leave(LoadClient client, CloseReason reason) {
        if (client.playing) {
            disconnected++;
            disconnections.merge(reason.toString(), 1, Integer::sum);
            for (ActionRun run : runs) {
                run.schedule.leave(client.index);
            }
        } else if (!client.givenUp) {
            unready.remove(client);
            refuse(client, reason.toString());
        }
    }

    @Override
    public ErrorAction onError(@Nullable Connection connection, Exception error) {
        failure = failure == null ? error : failure;
        return ErrorAction.CONTINUE;
    }

    private static LoadClient clientOf(Connection connection) {
        if (connection.attachment() instanceof LoadClient client) {
            return client;
        }
        throw new IllegalStateException("a bot must not replace its connection's attachment");
    }
}
