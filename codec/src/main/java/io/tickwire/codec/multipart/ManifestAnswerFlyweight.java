package io.tickwire.codec.multipart;

import static java.nio.ByteOrder.BIG_ENDIAN;

/**
 * Answers a manifest while the file is neither stored nor aborted.
 *
 * <pre>
 * 0        6             14             18   byte offset, big-endian
 * | header | start (i64) | credit (i32) |   start: the first byte wanted, or -1 while the receiver has not decided
 * </pre>
 */
public final class ManifestAnswerFlyweight extends MultipartFlyweight {
    public static final long UNDECIDED = -1;

    private static final int START_OFFSET = 6;
    private static final int CREDIT_OFFSET = 14;
    private static final int LENGTH = 18;

    @Override
    public boolean isValid() {
        return super.isValid() && packet.capacity() == LENGTH && start() >= UNDECIDED && creditBytes() >= 0;
    }

    public long start() {
        return packet.getLong(START_OFFSET, BIG_ENDIAN);
    }

    public int creditBytes() {
        return packet.getInt(CREDIT_OFFSET, BIG_ENDIAN);
    }

    /** Writes the packet and returns its length. */
    public int put(int id, long start, int creditBytes) {
        putHeader(FILE_TYPE, id, MANIFEST_ANSWER);
        packet.putLong(START_OFFSET, start, BIG_ENDIAN);
        packet.putInt(CREDIT_OFFSET, creditBytes, BIG_ENDIAN);
        return LENGTH;
    }
}
