package io.tickwire.codec.multipart;

import static java.nio.ByteOrder.BIG_ENDIAN;

import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The header that starts every packet of a transfer. Alone, it is a full acknowledgement.
 *
 * <pre>
 * 0           1                   5                              6   byte offset, big-endian
 * | type (u8) | transfer id (i32) | version (u4) | command (u4) |
 * </pre>
 */
public class MultipartFlyweight {
    private static final int VERSION = 1;
    public static final int HEADER_LENGTH = 6;

    public static final int SEGMENT = 0;
    public static final int ACKNOWLEDGEMENT = 1;
    public static final int FULL_ACKNOWLEDGEMENT = 2;
    public static final int ABORT = 3;
    public static final int MANIFEST = 4;
    public static final int MANIFEST_ANSWER = 5;

    /** Types from here up are reserved. */
    public static final int APPLICATION_TYPES = 240;

    /** The type of a file as a whole. */
    public static final int FILE_TYPE = 240;

    /** The first of the types that the parts of a file take in turn. */
    public static final int FIRST_PART_TYPE = 248;

    public static final int PART_TYPES = 8;

    private static final int ID_OFFSET = 1;
    private static final int COMMAND_OFFSET = 5;

    final UnsafeBuffer packet = new UnsafeBuffer(0, 0);

    /** Views exactly one packet, or the room to write one. Call {@link #isValid()} before reading. */
    public final void wrap(DirectBuffer buffer, int offset, int length) {
        packet.wrap(buffer, offset, length);
    }

    /** Tells whether every field lies within the packet and agrees with the others. */
    public boolean isValid() {
        return packet.capacity() >= HEADER_LENGTH && u8(COMMAND_OFFSET) >> 4 == VERSION;
    }

    public final int type() {
        return u8(0);
    }

    public final int id() {
        return packet.getInt(ID_OFFSET, BIG_ENDIAN);
    }

    public final int command() {
        return u8(COMMAND_OFFSET) & 0x0F;
    }

    /** Returns the packet's bytes, from index 0. */
    public final MutableDirectBuffer buffer() {
        return packet;
    }

    /** Writes the header and returns its length. */
    public final int putHeader(int type, int id, int command) {
        packet.putByte(0, (byte) type);
        packet.putInt(ID_OFFSET, id, BIG_ENDIAN);
        packet.putByte(COMMAND_OFFSET, (byte) (VERSION << 4 | command));
        return HEADER_LENGTH;
    }

    final int u8(int offset) {
        return Byte.toUnsignedInt(packet.getByte(offset));
    }

    final int u16(int offset) {
        return Short.toUnsignedInt(packet.getShort(offset, BIG_ENDIAN));
    }

    final String textFrom(int offset) {
        return packet.getStringWithoutLengthUtf8(offset, packet.capacity() - offset);
    }
}
