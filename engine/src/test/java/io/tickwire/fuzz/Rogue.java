package io.tickwire.fuzz;

import static java.time.Duration.ofSeconds;

import io.tickwire.Ticket;
import io.tickwire.codec.session.DataFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import org.agrona.concurrent.UnsafeBuffer;

/** A peer that has finished its handshake and now writes what frames it likes. It takes an honest client's place. */
final class Rogue {
    static final int MAX_FRAME_BYTES = 1200 - SessionHeader.BYTES - Checksums.BYTES;

    final SimHost host;

    private final Stage stage;
    private final RawSocket socket;
    private final int connectionId;
    private final int seed;
    private long counter;

    Rogue(Stage stage, int number) {
        this.stage = stage;
        host = stage.sim.host("10.1." + number / 250 + "." + (1 + number % 250));
        List<SimDatagram> sent = new ArrayList<>();
        host.uplink().tap(datagram -> {
            if (sent.isEmpty() && SessionHeader.matches(datagram.buffer())) {
                sent.add(datagram.copy());
            }
        });
        host.builder(Stage.PROTOCOL).open().connect(Ticket.plaintext(stage.address));

        stage.sim.runUntil(() -> !sent.isEmpty(), ofSeconds(1));
        SimDatagram first = sent.get(0);
        socket = host.crash().rawSocket(first.from().getPort()).onDatagram(ignored -> {});
        connectionId = SessionHeader.connectionId(first.buffer());
        seed = Checksums.maskOf(first.toBytes());
    }

    /** Sends the frames that {@code writer} puts at the start of a buffer; it returns their end. */
    void send(ToIntFunction<UnsafeBuffer> writer) {
        UnsafeBuffer frames = new UnsafeBuffer(new byte[MAX_FRAME_BYTES]);
        send(0, Arrays.copyOf(frames.byteArray(), writer.applyAsInt(frames)));
    }

    void send(int headerFlags, byte[] frames) {
        UnsafeBuffer datagram = new UnsafeBuffer(new byte[SessionHeader.BYTES + frames.length + Checksums.BYTES]);
        SessionHeader.write(datagram, headerFlags, connectionId, ++counter);
        datagram.putBytes(SessionHeader.BYTES, frames);
        socket.send(stage.address, Checksums.seal(datagram.byteArray(), seed ^ (int) counter));
    }

    /** Sends a block or a fragment of zeros. */
    void sendData(int type, int flags, int channel, int length, long channelSequence, long sequence) {
        send(out -> DataFrame.writeHeader(out, 0, type, flags, channel, length, channelSequence, sequence) + length);
    }

    /** Acts as if datagrams had been lost. */
    void skip(int count) {
        counter += count;
    }
}
