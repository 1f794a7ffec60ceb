package io.tickwire.internal.transfer;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.service.Callback;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.service.SystemConnection;
import io.tickwire.internal.service.SystemEvents;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.transfer.common.TransferContext;
import io.tickwire.internal.transfer.file.DiskWorker;
import io.tickwire.internal.transfer.file.SleepingDuty;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.Transfers;
import org.agrona.concurrent.AgentTerminationException;

/** Transfers on an endpoint's connections. One worker runs the protocol and another the disk; neither is the agent. */
public final class EndpointTransfers extends AbstractTransfers<Connection> implements AutoCloseable {
    private static final int MESSAGES_PER_CYCLE = 64;

    private final Endpoint endpoint;
    private final ServiceContext services;
    private final TransferWorker worker = new TransferWorker();
    private final DiskWorker diskWorker;
    private final TransferEngine<Connection> engine;
    private final SystemEvents events;
    private final Host.Runner runner;

    private EndpointTransfers(Endpoint endpoint, ServiceContext services) {
        this.endpoint = endpoint;
        this.services = services;
        Settings settings = services.settings();
        // The rest of the window is for probes and for copies of segments that were only late.
        int windowPackets = settings.get(Limits.WINDOW_BLOCKS) * 7 / 8;

        diskWorker = new DiskWorker(services.host());
        var context = new TransferContext(
                settings, services.counters(), services.host().log(), diskWorker, worker::wake);
        engine = new TransferEngine<>(
                context,
                peer -> new ConnectionLink(peer, windowPackets),
                services.host().random());
        events = ((SystemEvents.Source) endpoint).openSystemEvents(worker::wake);
        services.host().onCrash(context.disk::onCrash);
        events.setWorking(true);
        try {
            runner = services.host().start(worker);
        } catch (RuntimeException | Error noThread) {
            events.setWorking(false);
            throw noThread;
        }
    }

    public static Transfers<Connection> of(Endpoint endpoint) {
        ServiceContext services = ServiceContext.of(endpoint);
        return services.singleton(EndpointTransfers.class, () -> new EndpointTransfers(endpoint, services));
    }

    @Override
    TransferEngine<Connection> engine() {
        return engine;
    }

    @Override
    void check(Connection peer) {
        if (!peer.endpoint().equals(endpoint)) {
            throw new IllegalArgumentException("connection " + peer.id() + " belongs to another endpoint");
        }
        if (!((SystemConnection) peer).hasSystemChannels()) {
            throw new IllegalArgumentException("transfers need a native connection, or else a Carrier");
        }
    }

    @Override
    void post(Connection peer, Callback callback) {
        services.onPoller(peer, callback);
    }

    @Override
    public void close() {
        runner.close();
        diskWorker.close();
    }

    private final class TransferWorker extends SleepingDuty implements Handler {
        private long restEndNs = Long.MIN_VALUE;

        @Override
        protected int work() {
            if (events.hasFailed()) {
                throw new AgentTerminationException();
            }
            engine.context.nowNs = services.nowNs();
            int work = events.poll(this, MESSAGES_PER_CYCLE);
            if (engine.context.nowNs < restEndNs) {
                engine.context.tickBy(restEndNs);
                return work;
            }
            work += engine.tick();
            restEndNs = services.nowNs() + engine.restNs();
            return work;
        }

        @Override
        protected long dueInNs() {
            long dueNs = Math.max(engine.context.nextTickNs, restEndNs);
            return events.hasEvents() ? 0 : Math.max(0, dueNs - services.nowNs());
        }

        @Override
        public void onMessage(Connection connection, Message message) {
            if (message.length() == 0) {
                // A peer without transfers answers with an empty message.
                engine.peer(connection).sender.onUnsupported();
            } else {
                engine.onPacket(connection, message.buffer(), message.offset(), message.length());
            }
        }

        /**
         * During a drain, this event asks whether transfers have finished. The next tick looks at the peer and answers.
         */
        @Override
        public void onWritable(Connection connection, Channel channel) {
            engine.peer(connection);
        }

        @Override
        public void onClose(Connection connection, CloseReason reason) {
            engine.disconnect(connection, TransferContext.local(AbortReason.Cause.DISCONNECTED, reason.toString()));
        }

        @Override
        public void onClose() {
            events.poll(this, Integer.MAX_VALUE); // The agent has stopped, and what it left still holds blocks.
            engine.close();
            finish();
        }

        @Override
        public void finish() {
            events.setWorking(false);
        }

        @Override
        public String roleName() {
            return "tickwire-transfers";
        }
    }
}
