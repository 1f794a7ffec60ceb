package io.tickwire.internal.connection;

import static java.util.Objects.requireNonNull;

import io.tickwire.CloseReason;
import io.tickwire.CloseReason.Cause;
import io.tickwire.GatewayAddress;
import io.tickwire.Timing;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client's connection up to its session: the name look-up, then a staggered race of the name's addresses, as in RFC
 * 8305. Only the first round trip is raced. The address that wins it is the only one to see the ticket. A ticket's
 * gateway joins the race late, so that it wins only where UDP does not work.
 */
public final class AddressRace extends ScheduledTask {
    /** RFC 8305's Connection Attempt Delay, and the least that it may be. */
    private static final long STAGGER_NS = 250 * Time.MILLISECOND_NS;

    private static final long MIN_STAGGER_NS = 10 * Time.MILLISECOND_NS;

    /**
     * A route may be missing only for a moment. While other addresses are still being tried, one without a route is
     * retried this often.
     */
    private static final long ROUTE_RETRY_NS = Time.SECOND_NS;

    /** Four hellos have gone unanswered by then, and the WebSocket needs four round trips more than UDP. */
    private static final long GATEWAY_DELAY_NS = 500 * Time.MILLISECOND_NS;

    final ServiceContext endpoint;
    final SessionTable table;
    final ConnectionHandle handle;

    private final Scheduler scheduler;
    private final InetSocketAddress target;
    private final Function<AddressRace, Dialing> wire;
    private final Queue<InetAddress> untried = new ArrayDeque<>();
    private final List<InetAddress> unrouted = new ArrayList<>();
    private final List<Dialing> running = new ArrayList<>();
    private Optional<GatewayAddress> gateway = Optional.empty();
    private long gatewayDueNs = Time.NEVER;
    private String gatewayFailure = "";
    private int id;
    private List<InetAddress> addresses = List.of();
    private boolean lookingUp;
    private long startNs;
    private long staggerNs;
    private long nextStartNs;
    private long routeRetryNs = Time.NEVER;
    private @Nullable CloseReason bestFailure;
    private boolean resolved;
    private boolean won;
    private boolean over;

    /** Prepares a race to the handle's remote address, with one of {@code wire}'s handshakes for each address. */
    public AddressRace(
            ServiceContext endpoint, SessionTable table, ConnectionHandle handle, Function<AddressRace, Dialing> wire) {
        this.endpoint = endpoint;
        this.table = table;
        this.scheduler = table.context().scheduler;
        this.handle = handle;
        this.target = handle.remoteAddress();
        this.wire = wire;
    }

    /** Names a gateway to try too. */
    public AddressRace orThrough(Optional<GatewayAddress> gateway) {
        this.gateway = gateway;
        return this;
    }

    Optional<GatewayAddress> gateway() {
        return gateway;
    }

    int port() {
        return target.getPort();
    }

    /** Hands itself to the agent. Any thread may call. */
    public void start() {
        if (!endpoint.onAgent(this::begin)) {
            handle.closeUnopened(Cause.CLOSED, "the endpoint is closed");
        }
    }

    private void begin() {
        id = table.reserveId();
        table.addHandshake(this);
        handle.onAttention(this::onDue);
        gatewayDueNs = gateway.isPresent() ? endpoint.nowNs() + GATEWAY_DELAY_NS : Time.NEVER;
        if (target.isUnresolved()) {
            startNs = endpoint.nowNs();
            lookUp();
            onDue();
        } else {
            onResolved(List.of(target.getAddress()));
        }
    }

    /** Looks the name up, if there is one. Another network may give other addresses, as one with NAT64 does. */
    void lookUp() {
        if (target.isUnresolved() && !lookingUp) {
            lookingUp = true;
            endpoint.host().lookUps().execute(() -> {
                List<InetAddress> found = resolve();
                endpoint.onAgent(() -> onResolved(found));
            });
        }
    }

    private List<InetAddress> resolve() {
        try {
            return endpoint.host().resolve(target.getHostString());
        } catch (UnknownHostException unknown) {
            return List.of();
        }
    }

    /** Returns the server's addresses, from the last look-up that found any. */
    List<InetAddress> addresses() {
        return addresses;
    }

    private void onResolved(List<InetAddress> found) {
        lookingUp = false;
        addresses = found.isEmpty() ? addresses : found;
        if (addresses.isEmpty()) {
            bestFailure = won
                    ? bestFailure
                    : new CloseReason(Cause.UNREACHABLE, "unknown host " + target.getHostString(), false);
            resolved = true;
            onDue();
        } else if (!resolved) {
            startRace();
        }
    }

    private void startRace() {
        long timeoutNs = endpoint.settings().nanos(Timing.CONNECT_TIMEOUT);
        resolved = true;
        untried.addAll(DialOrder.of(addresses));
        startNs = endpoint.nowNs();
        staggerNs = Math.max(MIN_STAGGER_NS, Math.min(STAGGER_NS, timeoutNs / (untried.size() + 1)));
        onDue();
    }

    @Override
    protected int run(long nowNs, int budget, boolean bulkAllowed) {
        CloseReason failure = handle.failure();
        String closeRequest = handle.closeRequest();
        if (failure != null) {
            abort(failure, nowNs);
        } else if (closeRequest != null) {
            fail(Cause.CLOSED, closeRequest);
        } else if (!resolved && nowNs >= deadlineNs()) {
            fail(Cause.UNREACHABLE, "no answer to the look-up of " + target.getHostString());
        }
        long dueNs = resolved || over ? Time.NEVER : deadlineNs();
        if (nowNs >= routeRetryNs) {
            untried.addAll(won ? List.of() : unrouted);
            unrouted.clear();
            routeRetryNs = Time.NEVER;
        }
        if (!over && !untried.isEmpty() && nowNs >= nextStartNs) {
            startNext(nowNs);
        }
        if (!over
                && gatewayDueNs != Time.NEVER
                && (nowNs >= gatewayDueNs || (resolved && running.isEmpty() && untried.isEmpty()))) {
            gatewayDueNs = Time.NEVER;
            Dialing dialing = wire.apply(this);
            running.add(dialing);
            dialing.beginThrough(gateway.orElseThrow(), id, this::deadlineNs);
        }
        for (int i = running.size() - 1; i >= 0; i = Math.min(i, running.size()) - 1) {
            dueNs = Math.min(dueNs, running.get(i).doWork(nowNs)); // It may remove itself, or all the others.
        }
        boolean exhausted = untried.isEmpty() && gatewayDueNs == Time.NEVER;
        if (resolved && running.isEmpty() && (exhausted || nowNs >= deadlineNs()) && !over) {
            abort(requireNonNull(bestFailure), nowNs);
        }
        dueNs = over ? dueNs : Math.min(dueNs, Math.min(routeRetryNs, gatewayDueNs));
        scheduler.runAt(this, over || untried.isEmpty() ? dueNs : Math.min(dueNs, nextStartNs));
        return 0;
    }

    private void startNext(long nowNs) {
        InetSocketAddress address = new InetSocketAddress(untried.remove(), target.getPort());
        if (running.isEmpty()) {
            handle.setRemoteAddress(address);
        }
        nextStartNs = nowNs + staggerNs;
        Dialing dialing = wire.apply(this);
        running.add(dialing);
        dialing.begin(address, id, this::deadlineNs, nowNs);
    }

    void onDue() {
        scheduler.runSoon(this);
    }

    /** Starts the next address now, because one that is running looks dead. */
    void startNextNow() {
        nextStartNs = 0;
        onDue();
    }

    void onWon(Dialing winner, InetSocketAddress address) {
        won = true;
        resolved = true;
        gatewayDueNs = Time.NEVER;
        gatewayFailure = "";
        untried.clear();
        running.remove(winner);
        closeAttempts();
        running.add(winner);
        handle.setRemoteAddress(address);
    }

    void onFailed(Dialing loser, CloseReason reason) {
        running.remove(loser);
        loser.close();
        if (won || bestFailure == null || weight(reason) > weight(bestFailure)) {
            bestFailure = reason;
        }
        startNextNow();
    }

    /** Keeps the gateway's failure to add to UDP's, since either alone would be half of the story. */
    void onGatewayFailed(Dialing loser, String why) {
        running.remove(loser);
        loser.close();
        gatewayFailure = "; nor through the gateway " + gateway.orElseThrow().url() + ": " + why;
        onDue();
    }

    void onNoRoute(InetAddress address) {
        unrouted.add(address);
        routeRetryNs = Math.min(routeRetryNs, endpoint.nowNs() + ROUTE_RETRY_NS);
    }

    /** Ranks failures by how much they tell the user: a server's answer, then a timeout, then a missing route. */
    private static int weight(CloseReason reason) {
        return switch (reason.cause()) {
            case UNREACHABLE -> 0;
            case CONNECT_TIMED_OUT -> 1;
            default -> 2;
        };
    }

    void onOpened(Session session) {
        over = true;
        table.removeHandshake(this);
        table.add(session, () -> {}, () -> {
            scheduler.runAt(this, Time.NEVER);
            closeAttempts();
        });
    }

    @Override
    public void abort(CloseReason reason, long nowNs) {
        fail(reason.cause(), reason.text());
    }

    private void fail(Cause cause, String text) {
        if (over) {
            return;
        }
        over = true;
        handle.stats().count(Count.CONNECTS_FAILED);
        table.removeHandshake(this);
        table.releaseId(id);
        scheduler.runAt(this, Time.NEVER);
        closeAttempts();
        handle.closeUnopened(cause, cause == Cause.CLOSED ? text : text + gatewayFailure);
    }

    private void closeAttempts() {
        running.forEach(Dialing::close);
        running.clear();
    }

    private long deadlineNs() {
        return table.context().scheduler.absence.postpone(startNs)
                + endpoint.settings().nanos(Timing.CONNECT_TIMEOUT);
    }
}
