package io.tickwire.internal.service;

import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.GatewayAddress;
import io.tickwire.internal.host.GatewaySocket;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.Receiver;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an endpoint offers its services. Any thread may call, except where stated. */
public interface ServiceContext {
    static ServiceContext of(Endpoint endpoint) {
        if (endpoint instanceof Source source) {
            return source.serviceContext();
        }
        throw new IllegalArgumentException("this endpoint was not made by Tickwire: " + endpoint.getClass());
    }

    /** What every endpoint implements. */
    interface Source {
        ServiceContext serviceContext();
    }

    Host host();

    Settings settings();

    Counters counters();

    /** Returns engine time. */
    long nowNs();

    /** Returns where to get buffers that only the agent uses, until the endpoint closes. */
    DirectMemory directMemory();

    /** Returns the network, which only the agent may use. */
    Network network();

    /** Returns the listening socket, which only the agent may use, or null on a client. */
    @Nullable
    Socket listeningSocket();

    /** Binds a further socket whose datagrams go to {@code receiver}, in engine time. Only the agent may call. */
    Socket bind(InetSocketAddress address, Receiver receiver) throws IOException;

    /** Does the same with {@link Network#openWebSocket}. */
    GatewaySocket openWebSocket(GatewayAddress gateway, Receiver receiver, Runnable onChange) throws IOException;

    /** Returns the endpoint's one object of a type, making it on the first call. An AutoCloseable is closed with it. */
    <T> T singleton(Class<T> type, Supplier<T> factory);

    /** Returns a part that every endpoint has. */
    <T> T get(Class<T> type);

    /** Adds a service to the agent's cycle. */
    void add(Service service);

    /** Runs a command on the agent, and tells whether it will run: not once the endpoint has closed. */
    boolean onAgent(Runnable command);

    /** Runs a callback inside a later {@code poll}, guarded like a handler. */
    void onPoller(Runnable callback);

    /** Does the same in a connection's room, in order, and not before the application has had its {@code onOpen}. */
    void onPoller(Connection connection, Callback callback);

    /** Wakes the agent, after work was left for a service in a queue of its own. */
    void wakeAgent();

    /** Wakes a thread that waits in {@code poll}, after a service has queued events for {@link Service#poll}. */
    void wakePoller();

    /** Takes what an application's callback threw inside {@link Service#poll}. */
    void onCallbackError(Throwable error);
}
