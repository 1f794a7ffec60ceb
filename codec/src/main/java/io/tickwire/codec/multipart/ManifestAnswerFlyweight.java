package io.tickwire.codec.multipart;

import static java.nio.ByteOrder.BIG_ENDIAN;

/**
 * Answers a manifest while the file is neither stored nor aborted.
 *
 * <pre>
 * 0        6             14             18   byte offset, big-endian
 * | header | start (i64) | credit (i32) |   start: the first byte wanted, or -1 while the receiver has not decided
 * </pre>
 *
 * While the receiver is undecided, the credit is instead the number of files that may run at once, where 0 means one.
 * An undecided answer of type 241 goes the other way: it is the sender's heartbeat.
 */
public final class ManifestAnswerFlyweight extends MultipartFlyweight {
    public static final long UNDECIDED = -1;

    /** A receiver that knows no heartbeats ignores this type. */
    public static final int HEARTBEAT_TYPE = FILE_TYPE + 1;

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

    /** Writes a heartbeat and returns its length. */
    public int putHeartbeat() {
        put(0, UNDECIDED, 0);
        putHeader(HEARTBEAT_TYPE, 0, MANIFEST_ANSWER);
        return LENGTH;
    }

    /** Writes the packet and returns its length. */
    public int put(int id, long start, int creditBytes) {
        putHeader(FILE_TYPE, id, MANIFEST_ANSWER);
        packet.putLong(START_OFFSET, start, BIG_ENDIAN);
        packet.putInt(CREDIT_OFFSET, creditBytes, BIG_ENDIAN);
        return LENGTH;
    }
}
