package io.tickwire.codec.multipart;

import static java.nio.ByteOrder.BIG_ENDIAN;

import java.util.HexFormat;

/**
 * Offers a file. The sender repeats it until it is answered.
 *
 * <pre>
 * 0        6            14                18        50                            byte offset, big-endian
 * | header | size (i64) | part size (i32) | SHA-256 | name (UTF-8, 1 to 255 bytes) |
 * </pre>
 *
 * Part sizes are even. An odd value is one more than the real size, and says that earlier files are still running.
 */
public final class ManifestFlyweight extends MultipartFlyweight {
    public static final int MAX_NAME_BYTES = 255;
    private static final int HASH_BYTES = 32;

    /** Each part takes a transfer id, and ids compare only within half their range. */
    private static final int MAX_PARTS = 1 << 30;

    private static final int SIZE_OFFSET = 6;
    private static final int PART_BYTES_OFFSET = 14;
    private static final int HASH_OFFSET = 18;
    private static final int NAME_OFFSET = HASH_OFFSET + HASH_BYTES;

    @Override
    public boolean isValid() {
        int nameBytes = packet.capacity() - NAME_OFFSET;
        return super.isValid()
                && type() == FILE_TYPE
                && nameBytes >= 1
                && nameBytes <= MAX_NAME_BYTES
                && size() >= 0
                && partBytes() > 0
                && size() / partBytes() < MAX_PARTS;
    }

    public long size() {
        return packet.getLong(SIZE_OFFSET, BIG_ENDIAN);
    }

    public int partBytes() {
        return packet.getInt(PART_BYTES_OFFSET, BIG_ENDIAN);
    }

    /** Returns the hash in lower-case hexadecimal. */
    public String sha256() {
        byte[] hash = new byte[HASH_BYTES];
        packet.getBytes(HASH_OFFSET, hash);
        return HexFormat.of().formatHex(hash);
    }

    public String name() {
        return textFrom(NAME_OFFSET);
    }

    /** Writes the packet and returns its length. */
    public int put(int id, long size, int partBytes, String sha256, String name) {
        putHeader(FILE_TYPE, id, MANIFEST);
        packet.putLong(SIZE_OFFSET, size, BIG_ENDIAN);
        packet.putInt(PART_BYTES_OFFSET, partBytes, BIG_ENDIAN);
        packet.putBytes(HASH_OFFSET, HexFormat.of().parseHex(sha256));
        return NAME_OFFSET + packet.putStringWithoutLengthUtf8(NAME_OFFSET, name);
    }
}
