package io.tickwire.internal.nativewire;

import io.tickwire.Channel;
import io.tickwire.Protocol;
import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.channel.Receipts;
import io.tickwire.internal.channel.SendChannels;
import io.tickwire.internal.congestion.LowDelayControl;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.congestion.UplinkWitness;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.BlockPool;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.memory.MessageSink;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.nativewire.datagram.SentDatagrams;
import io.tickwire.internal.nativewire.repair.ParityWriter;
import io.tickwire.internal.nativewire.repair.RepairPolicy;
import io.tickwire.internal.nativewire.repair.Repeats;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.reliability.Rhythm;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.reliability.SendWindow;
import io.tickwire.internal.send.ChannelGate;
import io.tickwire.internal.send.ChannelTable;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.send.Payloads;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.EngineClock;
import io.tickwire.internal.support.Time;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** The native wire's mechanisms and what they are handed, with no session, handle or endpoint. */
final class Parts implements MessageSink {
    static final long NOW = Time.START_NS;
    static final long MS = Time.MILLISECOND_NS;
    static final int RELIABLE = 0;
    static final int UNRELIABLE = 1;
    static final int WINDOW_BLOCKS = 32;

    final List<Block> posted = new ArrayList<>();
    final Counters counters = new Counters();
    final ChannelTable table =
            new ChannelTable(Protocol.of("p", Channel.reliable("a"), Channel.unreliable("b")), List.of());
    final MemoryBudget budget = new MemoryBudget(new BlockPool(1472, 1 << 20));
    final ChannelGate[] gates = {
        new ChannelGate(1 << 20, budget.newSendAccount()), new ChannelGate(1 << 20, budget.newSendAccount())
    };
    final EngineClock clock = new EngineClock(() -> 0);
    final LiveStats stats = new LiveStats(counters, table, gates, clock);

    final Framing framing = NativeWire.framing(1200, 0, 10_000);
    final Receipts receipts = new Receipts(this, stats);
    final SendWindow window = new SendWindow(0, 0, receipts);
    final SendChannels outgoing = new SendChannels(table, gates, receipts, framing, 0, WINDOW_BLOCKS);
    private final UplinkWitness witness = new UplinkWitness(new Uplink(0), NOW);
    final NetworkPath path = new NetworkPath(
            new Route(),
            1248,
            PathMtu.fixed(1200),
            new RttEstimator(50 * MS),
            new LowDelayControl(1248, 50 * MS, witness, NOW),
            witness);
    final DatagramBuilder out = new DatagramBuilder(new UnsafeBuffer(new byte[1200]));

    DataWriter dataWriter() {
        RepairPolicy none = new RepairPolicy(false, 0);
        ParityWriter parity = new ParityWriter(none, outgoing, budget, stats);
        return new DataWriter(
                table,
                outgoing,
                window,
                none,
                new Repeats(window, new Rhythm(), stats, none, parity, false),
                parity,
                receipts,
                stats,
                WINDOW_BLOCKS);
    }

    DataReader dataReader() {
        return new DataReader(
                table,
                this,
                budget,
                framing,
                framing.blockBytes(),
                WINDOW_BLOCKS,
                WINDOW_BLOCKS,
                0,
                stats.counters,
                () -> {});
    }

    void queue(int channel, int length, long tag) {
        gates[channel].enter(length + ChannelGate.MESSAGE_OVERHEAD_BYTES);
        Block block = gates[channel].account.takeOrAllocate();
        block.prepareToSend(channel, framing.wholeFlags(), Time.NEVER, block);
        Payloads.pack(new byte[length], 0, length, tag, block);
        outgoing.add(block, NOW);
    }

    /** Has a source write one datagram, and returns the types of its frames. */
    List<Integer> write(FrameSource source, SentDatagrams sent, long nowNs) {
        out.begin(path, sent, 1200);
        out.dataAllowed = true;
        source.write(out, nowNs);
        return types(out.buffer, out.position);
    }

    static List<Integer> types(DirectBuffer buffer, int end) {
        return IntStream.iterate(SessionHeader.BYTES, at -> at < end, at -> at + Frames.length(buffer, at, end))
                .mapToObj(at -> Frames.type(buffer, at))
                .toList();
    }

    /** Returns a datagram whose frames are given in hex. */
    static Datagram datagram(String frames, long arrivalNs) {
        Datagram datagram = new Datagram();
        datagram.buffer.wrap(HexFormat.of().parseHex("c000000001000000" + frames.replace(" ", "")));
        datagram.arrivalNs = arrivalNs;
        return datagram;
    }

    @Override
    public void post(Block last, Block first) {
        posted.add(first);
    }

    @Override
    public boolean isServed(int channel) {
        return true;
    }

    @Override
    public long readBlocks(int channel) {
        return 0;
    }

    @Override
    public void notifyAtRead(int channel, long count) {}
}
