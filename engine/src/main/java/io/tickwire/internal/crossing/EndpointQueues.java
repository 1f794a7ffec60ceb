package io.tickwire.internal.crossing;

import io.tickwire.Channel;
import io.tickwire.Endpoint;
import io.tickwire.Limits;
import io.tickwire.Room;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Settings;
import io.tickwire.internal.support.Time;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The queues between an endpoint's agent and other threads, and what all of its connections share to use them. */
public final class EndpointQueues {

    public final MemoryBudget budget;
    public final DirectMemory memory = new DirectMemory();
    public final HeldWakeups wakeups = new HeldWakeups();

    final EngineClock clock;
    final Endpoint endpoint;

    final int maxMessageBytes;
    final int maxInboundMessageBytes;
    final int inboundMessagesPerSecond;
    final int datagramBytes;
    public final Counters counters;
    public final Faults faults;
    public final SendLine gameLine;
    /** The system channels have a line of their own, so that bulk data never passes for a waiting game. */
    final FlushHold systemHold;

    public final Roster roster;

    private final int channelQueueBytes;
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicInteger connectionCount = new AtomicInteger();
    private final CommandQueue commands;

    final boolean manualFlush;
    private final Lane firstRoom;
    private volatile @Nullable Lane system;
    private volatile boolean workerRunning;

    public EndpointQueues(
            Endpoint endpoint,
            Room ownRoom,
            Settings settings,
            Counters counters,
            BlockPool pool,
            EngineClock clock,
            CommandQueue commands,
            boolean manualFlush,
            Runnable wakePoller,
            Faults faults,
            HandlerErrors errors) {
        this.endpoint = endpoint;

        budget = new MemoryBudget(pool);
        this.clock = clock;
        this.commands = commands;
        this.faults = faults;
        this.counters = counters;
        datagramBytes = Math.max(Framing.BASE_DATAGRAM_BYTES, settings.get(Limits.DATAGRAM_BYTES));
        channelQueueBytes = settings.get(Limits.CHANNEL_QUEUE_BYTES);
        maxMessageBytes = settings.get(Limits.MAX_MESSAGE_BYTES);
        maxInboundMessageBytes = settings.get(Limits.MAX_INBOUND_MESSAGE_BYTES);
        inboundMessagesPerSecond = settings.get(Limits.INBOUND_MESSAGES_PER_SECOND);
        this.manualFlush = manualFlush;
        gameLine = new SendLine(commands::wake);
        systemHold = new FlushHold(new SendLine(commands::wake), new AtomicInteger(), false);
        firstRoom = new Lane(this, ownRoom, new WholeMessage(memory), wakePoller, errors);

        roster = new Roster(firstRoom);
    }

    /**
     * A latest channel has room beyond a message begun and one waiting, or it would keep the old and refuse the new.
     */
    int queueBytes(Channel channel) {
        int messageBytes = maxMessageBytes + ChannelGate.MESSAGE_OVERHEAD_BYTES;
        return channelQueueBytes + (channel.mode() == Channel.Mode.LATEST ? 2 * messageBytes : 0);
    }

    public Lane firstRoom() {
        return firstRoom;
    }

    /** Makes a further room, in the memory of {@code spent} if that is given: a closed room that nobody is polling. */
    public Lane openRoom(Room room, @Nullable Lane spent, Runnable wakePoller, HandlerErrors errors) {

        WholeMessage wholeMessage = spent == null ? new WholeMessage(memory) : spent.wholeMessage;
        Lane lane = new Lane(this, room, wholeMessage, wakePoller, errors);
        roster.open(lane);
        return lane;
    }

    @Nullable
    Lane system() {
        return system;
    }

    /** Gives the events of the system channels a dispatcher of their own. */
    public EventDispatcher openSystemLane(Runnable wakeWorker) {

        Lane lane = new Lane(this, firstRoom.room, new WholeMessage(memory), wakeWorker, faults::onWorkerError);
        system = lane;
        return lane.dispatcher();
    }

    /** Notes whether the worker behind the system channels may still post callbacks. */
    public void setWorkerRunning(boolean running) {
        workerRunning = running;
    }

    public boolean isWorkerRunning() {
        return workerRunning;
    }

    public void wakeWorker() {
        Lane lane = system;
        if (lane != null) {
            lane.dispatcher().wake();
        }
    }

    /** Passes on the flushed messages of the rooms and then the system's, and returns the work done. */
    public int readMessages(long nowNs) {
        return gameLine.read(nowNs) + systemHold.line.read(nowNs);
    }

    /** Tells whether the agent has yet to read something that was flushed. */
    public boolean hasUnreadMessages() {
        return gameLine.isDue() || systemHold.line.isDue();
    }

    /** Returns how soon {@link #readMessages} is needed, or {@link Time#NEVER}. */
    public long nextReadInNs() {
        return Math.min(gameLine.waitNs(), systemHold.line.waitNs());
    }

    public CommandQueue commands() {
        return commands;
    }

    /** Returns the number of connections whose close event has not been polled. */
    public int connectionCount() {
        return connectionCount.get();
    }

    long addConnection() {
        connectionCount.incrementAndGet();
        return lastId.incrementAndGet();
    }

    void removeConnection() {
        connectionCount.decrementAndGet();
    }
}
