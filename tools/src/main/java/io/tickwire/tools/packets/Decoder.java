package io.tickwire.tools.packets;

import io.tickwire.codec.chunked.ChunkedPacket;
import io.tickwire.tools.cli.Addresses;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.Queue;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;

/** Turns a capture file into lines of text. They may hold a peer's text, so the consumer must escape them. */
public final class Decoder {
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(6).toFormatter(Locale.ROOT);

    /** How far a file is read ahead, to learn whose traffic a datagram is. */
    private static final int MAX_HELD_BYTES = 4 << 20;

    private record Held(long number, Instant time, UdpDatagram run, int packetBytes) {}

    private final Queue<Held> held = new ArrayDeque<>();
    private final List<Integer> ports;
    private final Conversations conversations;
    private final SessionText sessions;
    private final int shownBytes;
    private final Consumer<String> out;
    private long heldBytes;
    private long packets;
    private long datagrams;
    private long skipped;

    /**
     * Makes a decoder for one file.
     *
     * @param ports those to decode, which are taken to be ours, or none for all
     * @param channels the number of channels in the application's protocol, if known
     * @param shownBytes how much of each payload to show
     */
    public Decoder(List<Integer> ports, OptionalInt channels, int shownBytes, Consumer<String> out) {
        this.ports = ports;
        this.conversations = new Conversations(ports);
        this.sessions = new SessionText(new FrameText(channels, shownBytes));
        this.shownBytes = shownBytes;
        this.out = out;
    }

    /** Decodes a file. A bad one throws, once all before the fault is out. */
    public void decode(InputStream in) throws IOException {
        CaptureReader reader = CaptureReader.open(in);
        try {
            for (CaptureReader.Packet packet = reader.next(); packet != null; packet = reader.next()) {
                take(packet);
                printHeld(in.available() > 0); // A live capture is not kept waiting.
            }
        } finally {
            printHeld(false);
        }
    }

    /** Returns the number of packets read, whether or not they were UDP. */
    long packets() {
        return packets;
    }

    /** Returns the number of packets in which no UDP datagram starts. */
    long skipped() {
        return skipped;
    }

    long datagrams() {
        return datagrams;
    }

    private void take(CaptureReader.Packet packet) throws IOException {
        UdpDatagram run = UdpDatagram.in(packet);
        packets++;
        if (run == null) {
            skipped++;
        } else if (ports.isEmpty() || run.usesAnyOf(ports)) {
            conversations.observe(run);
            int packetBytes = packet.bytes().array().length;
            held.add(new Held(packets, packet.time(), run, packetBytes));
            heldBytes += packetBytes;
        }
    }

    private void printHeld(boolean mayReadAhead) {
        while (!held.isEmpty()) {
            boolean inDoubt = conversations.isInDoubt(held.element().run());
            if (inDoubt && mayReadAhead && heldBytes < MAX_HELD_BYTES) {
                return;
            }
            Held next = held.remove();
            heldBytes -= next.packetBytes();
            if (inDoubt) {
                print(next, next.run(), Wire.UNKNOWN);
            } else {
                Wire.split(next.run()).forEach(datagram -> print(next, datagram, Wire.resembledBy(datagram)));
            }
        }
    }

    private void print(Held packet, UdpDatagram datagram, Wire wire) {
        datagrams++;
        List<String> lines = describe(datagram, wire);
        out.accept(Text.format(
                "%d %s %s > %s (%d bytes%s%s) %s",
                packet.number(),
                TIME.format(packet.time()),
                Addresses.format(datagram.from()),
                Addresses.format(datagram.to()),
                datagram.length(),
                datagram.isWhole() ? "" : ", " + datagram.payload().capacity() + " captured",
                datagram.connectionId().isEmpty()
                        ? ""
                        : ", connection " + datagram.connectionId().getAsLong(),
                lines.get(0)));
        lines.stream().skip(1).forEach(line -> out.accept("    " + line));
    }

    private List<String> describe(UdpDatagram datagram, Wire wire) {
        DirectBuffer in = datagram.payload();
        boolean whole = datagram.isWhole();
        return switch (wire) {
            case SESSION -> sessions.describe(in, whole);
            case UDT -> List.of(UdtText.describe(in, datagram.length(), shownBytes));
            case HANDSHAKE -> List.of(whole ? HandshakeText.describe(in) : raw("cut", in));
            case UNCONNECTED ->
                whole
                        ? ChunkedText.describe(in, shownBytes)
                        : List.of(
                                in.capacity() < ChunkedPacket.HEADER_BYTES
                                        ? raw("cut", in)
                                        : ChunkedText.describeCut(in));
            case UNKNOWN -> List.of(raw(whole ? "unknown" : "cut", in));
        };
    }

    private String raw(String word, DirectBuffer in) {
        return word + " " + Text.payload(in, 0, in.capacity(), shownBytes);
    }
}
