package io.tickwire.codec.multipart;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Ends a transfer, or confirms that it has ended. Both ends may be sending under one type and id, so a flag says whose
 * transfer is meant.
 *
 * <pre>
 * 0        6            7            8                             byte offset
 * | header | flags (u8) | cause (u8) | text (UTF-8, to 255 bytes) |   flags: 1 from the receiver, 2 a confirmation
 * </pre>
 */
public final class AbortFlyweight extends MultipartFlyweight {
    public static final int FROM_RECEIVER = 1;
    public static final int CONFIRMATION = 2;
    private static final int MAX_TEXT_BYTES = 255;

    private static final int FLAGS_OFFSET = 6;
    private static final int CAUSE_OFFSET = 7;
    private static final int TEXT_OFFSET = 8;

    @Override
    public boolean isValid() {
        int textBytes = packet.capacity() - TEXT_OFFSET;
        return super.isValid() && textBytes >= 0 && textBytes <= MAX_TEXT_BYTES;
    }

    public boolean has(int flag) {
        return (u8(FLAGS_OFFSET) & flag) != 0;
    }

    public int cause() {
        return u8(CAUSE_OFFSET);
    }

    public String text() {
        return textFrom(TEXT_OFFSET);
    }

    /** Writes the packet, cutting a long text between characters, and returns its length. */
    public int put(int type, int id, int flags, int cause, String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        int length = Math.min(utf8.length, MAX_TEXT_BYTES);
        while (length < utf8.length && (utf8[length] & 0xC0) == 0x80) {
            length--;
        }
        putHeader(type, id, ABORT);
        packet.putByte(FLAGS_OFFSET, (byte) flags);
        packet.putByte(CAUSE_OFFSET, (byte) cause);
        packet.putBytes(TEXT_OFFSET, utf8, 0, length);
        return TEXT_OFFSET + length;
    }
}
