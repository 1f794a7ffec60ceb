package io.tickwire.internal.endpoint;

import static java.util.Objects.requireNonNull;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.GatewayAddress;
import io.tickwire.Limits;
import io.tickwire.Room;
import io.tickwire.Sockets;
import io.tickwire.Threading;
import io.tickwire.Tunnel;
import io.tickwire.internal.agent.AgentCycle;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.connection.Scheduler;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.connection.SessionTable;
import io.tickwire.internal.connection.WakeWatch;
import io.tickwire.internal.events.HandlerErrors;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.handle.EndpointQueues;
import io.tickwire.internal.host.GatewaySocket;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.nativewire.NativeWire;
import io.tickwire.internal.service.Callback;
import io.tickwire.internal.service.Service;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Faults;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.thread.CommandQueue;
import io.tickwire.internal.tunnel.Balancers;
import io.tickwire.internal.tunnel.TunnelDialer;
import io.tickwire.internal.udt.UdtWire;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The inside of an endpoint: it wires the agent, the pools and the queues together, and owns their lifetime. */
final class EndpointCore implements ServiceContext {
    private final BlockPool pool;
    final EndpointQueues queues;
    final Poller poller;
    final Pollers pollers;
    final NativeWire nativeWire;
    final SessionTable table;

    private final PublicEndpoint publicEndpoint = new PublicEndpoint(this);
    private final Host host;
    private final Settings settings;
    private final Counters counters;
    private final Network network;
    private final EngineClock clock;
    private final PollSignal signal;

    private final AgentCycle agent;
    private final Faults faults;
    private final Map<Class<?>, Object> singletons = new LinkedHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private @Nullable Socket listeningSocket;
    private @Nullable InetSocketAddress localAddress;
    private Host.Runner runner;

    static Endpoint start(EndpointBuilder.Plan plan, Host host, @Nullable InetSocketAddress address)
            throws IOException {
        Counters counters = new Counters();
        Network network = host.openNetwork(plan.settings(), counters);
        try {
            EndpointCore endpoint = new EndpointCore(plan, host, counters, network);
            if (address != null) {
                endpoint.listen(plan, address);
            }
            if (plan.threading() != Threading.CALLER) {
                endpoint.runner = host.start(endpoint.agent);
            }
            return endpoint.publicEndpoint;
        } catch (IOException | RuntimeException failure) {
            network.close();
            throw failure;
        }
    }

    private EndpointCore(EndpointBuilder.Plan plan, Host host, Counters counters, Network network) {
        this.host = host;
        this.counters = counters;
        this.network = network;
        settings = plan.settings();

        clock = new EngineClock(host::nanoTime);
        pool = new BlockPool(
                SessionContext.slotBytes(settings), settings.get(Limits.MEMORY_BYTES), this::onShortOfDirectMemory);
        signal = new PollSignal(network::wake);
        CommandQueue commands = new CommandQueue(network::wake, host.canBlock());
        faults = new Faults(counters, host.log(), !host.canBlock(), this::wakeAll);
        HandlerErrors errors = new HandlerErrors(faults);
        host.onThreadDeath(faults::onFatal);
        queues = new EndpointQueues(
                publicEndpoint,
                new FirstRoom(publicEndpoint),
                settings,
                counters,
                pool,
                clock,
                commands,
                plan.manualFlush(),
                signal::raise,
                faults,
                errors);
        Scheduler scheduler = new Scheduler(
                clock,
                queues.sending.gameLine::isDue,
                faults,
                new Uplink(settings.get(Limits.UPLINK_BYTES_PER_SECOND)));
        SessionContext context = new SessionContext(settings, queues, scheduler, clock, host.random());
        table = new SessionTable(context, plan.protocol().channels().size());
        agent = new AgentCycle(network, table, plan.threading() == Threading.SPINNING_THREAD, this::wakeAll);
        pollers = new Pollers(host, queues, agent, plan.threading() == Threading.CALLER);
        poller = pollers.add(new Poller(pollers, queues.firstRoom, signal, errors));
        runner = () -> requireNonNull(pollers.inlineAgent).close();
        nativeWire = register(new NativeWire(this, table, plan.protocol()));
        register(new UdtWire(this, table));
        agent.add(new WakeWatch(table, host::epochMillis));
    }

    private <W extends Service> W register(W wire) {
        singletons.put(wire.getClass(), wire);
        agent.add(wire);
        return wire;
    }

    private void listen(EndpointBuilder.Plan plan, InetSocketAddress address) throws IOException {
        Receiver port = agent.guard(new Balancers(this, agent::route));
        nativeWire.listen(plan.key());
        try {
            listeningSocket = network.bind(address, true, port);
        } catch (IOException | RuntimeException failure) {
            nativeWire.close(); // Or the file of spent tokens would stay locked.
            throw failure;
        }
        localAddress = listeningSocket.localAddress();
        for (Tunnel tunnel : settings.get(Sockets.TUNNELS)) {
            agent.add(new TunnelDialer(this, tunnel, localAddress, agent::route));
        }
    }

    boolean isAlive() {
        return !closed.get() && faults.fatal() == null && !agent.isFinished();
    }

    Room newRoom() {
        if (closed.get()) {
            throw new IllegalStateException("the endpoint is closed");
        }
        return new PublicRoom(pollers);
    }

    void close() {
        if (!closed.compareAndSet(false, true)) {
            return;
        }
        runner.close();
        List<Object> parts;
        synchronized (singletons) {
            parts = List.copyOf(singletons.values());
        }
        for (Object part : parts) {
            if (part instanceof AutoCloseable closeable) {
                CloseHelper.close(faults::onBug, closeable);
            }
        }
        host.close();
        pollers.onClosed(agent.isQuiet() ? this::recycleMemory : () -> {});
    }

    /** Runs while nothing polls. Messages that have yet to be polled move to the heap. */
    private void recycleMemory() {
        pool.close(true);
        queues.memory.close();
    }

    private void onShortOfDirectMemory(Runnable retry) {
        host.log()
                .warn(
                        "direct memory is short, so large sends are refused and arriving data waits;"
                                + " raise -XX:MaxDirectMemorySize",
                        null);
        host.lookUps().execute(retry); // That thread may block, which the others must not.
    }

    @Override
    public Host host() {
        return host;
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public Counters counters() {
        return counters;
    }

    @Override
    public long nowNs() {
        return clock.nowNs();
    }

    @Override
    public DirectMemory directMemory() {
        return queues.memory;
    }

    @Override
    public Network network() {
        return network;
    }

    @Override
    public @Nullable Socket listeningSocket() {
        return listeningSocket;
    }

    @Override
    public Socket bind(InetSocketAddress address, Receiver receiver) throws IOException {
        return network.bind(address, false, agent.guard(receiver));
    }

    @Override
    public GatewaySocket openWebSocket(GatewayAddress gateway, Receiver receiver, Runnable onChange)
            throws IOException {
        return network.openWebSocket(gateway, agent.guard(receiver), onChange);
    }

    @Nullable
    InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public <T> T singleton(Class<T> type, Supplier<T> factory) {
        synchronized (singletons) {
            Object existing = singletons.get(type);
            if (existing != null) {
                return type.cast(existing);
            }
            if (closed.get()) {
                throw new IllegalStateException("the endpoint is closed");
            }
            T made = factory.get();
            singletons.put(type, made);
            return made;
        }
    }

    @Override
    public <T> T get(Class<T> type) {
        return singleton(type, () -> {
            throw new IllegalStateException("the endpoint has no " + type);
        });
    }

    @Override
    public void add(Service service) {
        poller.add(service);
        if (!onAgent(() -> agent.add(service))) {
            service.close();
        }
    }

    @Override
    public boolean onAgent(Runnable command) {
        return queues.commands.submit(command);
    }

    @Override
    public void onPoller(Runnable callback) {
        queues.firstRoom.dispatcher.post(callback);
    }

    @Override
    public void onPoller(Connection connection, Callback callback) {
        ((ConnectionHandle) connection).events().post(callback);
    }

    @Override
    public void wakeAgent() {
        VarHandle.fullFence();
        queues.commands.wake();
    }

    @Override
    public void wakePoller() {
        VarHandle.fullFence();
        signal.raise();
    }

    @Override
    public void onCallbackError(Throwable error) {
        poller.onCallbackError(error);
    }

    private void wakeAll() {
        if (!agent.isFinished()) {
            network.wake();
        }
        queues.wakeWorker();
        pollers.wakeAll();
    }
}
