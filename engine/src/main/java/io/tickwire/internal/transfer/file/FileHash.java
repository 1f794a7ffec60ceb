package io.tickwire.internal.transfer.file;

import io.tickwire.internal.security.keys.Secrets;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.util.HexFormat;

/** The SHA-256 of the start of a file, worked out a slice at a time. */
final class FileHash {

    private final MessageDigest digest = Secrets.sha256();
    private long position;

    /** Fills the rest of a buffer from a position in a file. */
    static void readFully(FileChannel channel, ByteBuffer buffer, long position) throws IOException {
        for (long at = position; buffer.hasRemaining(); ) {
            int count = channel.read(buffer, at);
            if (count < 0) {
                throw new EOFException("the file has shrunk");
            }
            at += count;
        }
    }

    long position() {
        return position;
    }

    /** Hashes one more slice, and tells whether {@code end} is reached. */
    boolean advance(FileChannel channel, long end, ByteBuffer buffer) throws IOException {
        int length = (int) Math.min(buffer.capacity(), end - position);
        readFully(channel, buffer.clear().limit(length), position);
        digest.update(buffer.flip());
        position += length;
        return position == end;
    }

    /** Returns the hash in lower-case hexadecimal. Call it once. */
    String finish() {
        return HexFormat.of().formatHex(digest.digest());
    }
}
