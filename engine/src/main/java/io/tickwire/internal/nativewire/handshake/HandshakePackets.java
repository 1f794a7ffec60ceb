package io.tickwire.internal.nativewire.handshake;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.codec.handshake.HandshakeHeader;
import io.tickwire.codec.handshake.PacketType;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.memory.DirectMemory;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.keys.Tagger;
import io.tickwire.internal.service.ServiceContext;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Counters;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Checks, sends and counts the handshake packets of one endpoint, without garbage. For the agent alone. */
final class HandshakePackets {
    /** The size that every path is assumed to carry. */
    static final int DEFAULT_DATAGRAM_BYTES = PathMtu.BASE_BYTES;

    final Ciphers ciphers;
    final Tagger tagger = new Tagger();

    /** Where a packet is written before {@link #send}. */
    final UnsafeBuffer out;

    final Counters counters;

    private HandshakePackets(Counters counters, DirectMemory memory, Ciphers ciphers) {
        this.ciphers = ciphers;
        out = new UnsafeBuffer(memory.allocate(Ciphers.MAX_DATAGRAM_BYTES));
        this.counters = counters;
    }

    static HandshakePackets of(ServiceContext context) {
        Ciphers ciphers = context.get(Ciphers.class);
        return context.singleton(
                HandshakePackets.class,
                () -> new HandshakePackets(context.counters(), context.directMemory(), ciphers));
    }

    /** Returns the type of a whole and undamaged packet, or counts it and returns null. */
    @Nullable
    PacketType check(DirectBuffer in) {
        PacketType type = PacketType.of(in);
        boolean anyVersion = type == PacketType.HELLO || type == PacketType.VERSION;
        if (type == null
                || in.capacity() > Ciphers.MAX_DATAGRAM_BYTES
                || (HandshakeHeader.version(in) != HandshakeHeader.VERSION && !anyVersion)
                || checksumOf(in) != ciphers.checksum(in, in.capacity() - HandshakeHeader.CHECKSUM_BYTES)) {
            counters.increment(Count.HANDSHAKE_MALFORMED);
            return null;
        }
        return type;
    }

    static int checksumOf(DirectBuffer in) {
        return in.getInt(in.capacity() - HandshakeHeader.CHECKSUM_BYTES, BIG_ENDIAN);
    }

    /** Sends what was written to {@link #out}. A packet that the host does not take is repeated like a lost one. */
    void send(Route route, int packetBytes) {
        int end = packetBytes - HandshakeHeader.CHECKSUM_BYTES;
        out.putInt(end, ciphers.checksum(out, end), BIG_ENDIAN);
        boolean before = route.dontFragment;
        route.dontFragment = packetBytes > DEFAULT_DATAGRAM_BYTES; // A trial of a size must not pass in fragments.
        route.send(out, 0, packetBytes);
        route.dontFragment = before;
    }

    /** Sends the first {@code offset} bytes of {@link #out}, followed by a message. */
    void send(Route route, int offset, byte[] message) {
        out.putBytes(offset, message);
        send(route, offset + message.length + HandshakeHeader.CHECKSUM_BYTES);
    }
}
