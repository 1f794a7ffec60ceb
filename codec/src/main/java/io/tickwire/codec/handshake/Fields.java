package io.tickwire.codec.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;

/** Fields of variable size: a u16 length, then the bytes. Reading past the end throws, as {@link ByteBuffer} does. */
public final class Fields {
    private Fields() {}

    public static void putBytes(ByteBuffer out, byte[] bytes) {
        out.putShort((short) bytes.length).put(bytes);
    }

    public static void putText(ByteBuffer out, String text) {
        putBytes(out, text.getBytes(UTF_8));
    }

    public static byte[] getBytes(ByteBuffer in) {
        return take(in, Short.toUnsignedInt(in.getShort()));
    }

    public static String getText(ByteBuffer in) {
        return new String(getBytes(in), UTF_8);
    }

    /** Reads a field of a known size. */
    public static byte[] take(ByteBuffer in, int length) {
        if (length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    /** Returns a copy of what has been written to a buffer. */
    public static byte[] written(ByteBuffer out) {
        return take(out.duplicate().flip(), out.position());
    }
}
