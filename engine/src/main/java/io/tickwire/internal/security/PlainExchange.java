package io.tickwire.internal.security;

import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.internal.security.cipher.Ciphers;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.security.cipher.Suite;
import io.tickwire.internal.security.keys.Secrets;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Passes payloads as they are. Each direction's checksum is seeded from the prologue, so strays do not pass. */
public final class PlainExchange implements KeyExchange {
    private final byte[] prologue;
    private final boolean client;

    public PlainExchange(byte[] prologue, boolean client) {
        this.prologue = prologue;
        this.client = client;
    }

    @Override
    public byte[] write(byte[] payload) {
        return payload;
    }

    @Override
    public byte[] read(byte[] message) {
        return message;
    }

    @Override
    public Protection protection(Ciphers ciphers, Suite suite) {
        ByteBuffer seeds = ByteBuffer.wrap(Secrets.hash(prologue));
        int up = seeds.getInt();
        int down = seeds.getInt();
        return new Checksummed(ciphers, client ? up : down, client ? down : up);
    }

    /** The tag is the CRC32C of the datagram, XORed with the seed and both halves of the counter. */
    private record Checksummed(Ciphers ciphers, int sealSeed, int openSeed) implements Protection {
        @Override
        public int tagBytes() {
            return Integer.BYTES;
        }

        @Override
        public void seal(UnsafeBuffer datagram, int headerBytes, int length, long counter) {
            datagram.putInt(length, tag(datagram, length, counter) ^ sealSeed, BIG_ENDIAN);
        }

        @Override
        public boolean open(UnsafeBuffer datagram, int headerBytes, int length, long counter) {
            int end = length - Integer.BYTES;
            return end >= headerBytes
                    && length <= Ciphers.MAX_DATAGRAM_BYTES
                    && datagram.getInt(end, BIG_ENDIAN) == (tag(datagram, end, counter) ^ openSeed);
        }

        private int tag(UnsafeBuffer datagram, int length, long counter) {
            return ciphers.checksum(datagram, length) ^ (int) (counter >>> Integer.SIZE) ^ (int) counter;
        }
    }
}
