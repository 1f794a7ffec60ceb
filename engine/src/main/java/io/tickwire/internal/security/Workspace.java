package io.tickwire.internal.security;

import io.tickwire.Limits;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;

/** The scratch space that all connections of an endpoint share, so that each holds only keys. For the agent alone. */
public final class Workspace {
    /** The largest value of {@link Limits#DATAGRAM_BYTES}. */
    public static final int MAX_DATAGRAM_BYTES = 8972;

    /** The libraries work on arrays. The slack lets a cipher run on to the end of its block. */
    final byte[] bytes = new byte[MAX_DATAGRAM_BYTES + ChaChaPoly.BLOCK_BYTES];

    final ChaChaPoly chaChaPoly = new ChaChaPoly();

    private final CRC32C crc = new CRC32C();

    /** Returns the CRC32C of a datagram's first bytes. */
    public int checksum(DirectBuffer datagram, int length) {
        datagram.getBytes(0, bytes, 0, length);
        crc.reset();
        crc.update(bytes, 0, length);
        return (int) crc.getValue();
    }
}
