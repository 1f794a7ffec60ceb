package io.tickwire.internal.nativewire;

import io.tickwire.codec.session.Frames;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.nativewire.datagram.Envelope;
import io.tickwire.internal.parity.ParityDecoder;
import io.tickwire.internal.parity.SymbolSum;
import io.tickwire.internal.reliability.CounterWindow;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.stats.LiveStats;
import io.tickwire.internal.support.Count;
import org.agrona.DirectBuffer;

/**
 * Delivers the data that parity recovers. The datagram itself stays unacknowledged, so that its sender still counts the
 * loss.
 */
final class ParityReader {
    final ParityDecoder decoder;

    private final DataReader data;
    private final CounterWindow replay;
    private final LiveStats stats;
    /** Datagrams whose data has been delivered, and must not be again if they turn up late. */
    private final CounterWindow recovered;

    private final Datagram view = new Datagram();

    ParityReader(DataReader data, CounterWindow replay, MemoryBudget budget, SymbolSum sum, LiveStats stats) {
        this.data = data;
        this.replay = replay;
        this.stats = stats;
        decoder = new ParityDecoder(budget.newReceiveAccount(), sum, replay.largest());
        recovered = new CounterWindow(Envelope.REPLAY_WINDOW_BITS, 0);
    }

    boolean wasRecovered(long counter) {
        return !recovered.isNew(counter);
    }

    /** Delivers what the last datagram has made it possible to solve. */
    void deliver(long arrivalNs, RttEstimator rtt, long nowNs) {
        for (Block symbol = decoder.nextRecovered(); symbol != null; symbol = decoder.nextRecovered()) {
            if (symbol.counter >= 0 && replay.isNew(symbol.counter) && !wasRecovered(symbol.counter)) {
                view.buffer.wrap(symbol.bytes, 0, symbol.length);
                view.arrivalNs = arrivalNs;
                stats.count(Count.DATAGRAMS_RECOVERED);
                // If any of it is refused the original is shut out, or its ACK would vouch for what was not taken.
                (readFrames(symbol.counter, rtt, nowNs) ? recovered : replay).add(symbol.counter);
            }
        }
    }

    private boolean readFrames(long counter, RttEstimator rtt, long nowNs) {
        DirectBuffer buffer = view.buffer;
        boolean taken = true;
        for (int offset = 0; offset < view.length() && Frames.isData(buffer, offset); ) {
            int length = Frames.length(buffer, offset, view.length());
            if (length == Frames.MALFORMED) {
                stats.count(Count.DROPPED_INVALID_FRAME);
                return false;
            }
            DataReader.Outcome outcome = Frames.type(buffer, offset) == Frames.BLOCK
                    ? data.onBlock(view, offset, false, rtt, nowNs)
                    : data.onUnreliable(view, offset, counter);
            taken &= outcome == DataReader.Outcome.TAKEN;
            offset += length;
        }
        return taken;
    }
}
