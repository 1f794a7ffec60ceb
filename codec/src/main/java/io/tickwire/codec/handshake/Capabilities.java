package io.tickwire.codec.handshake;

import java.nio.ByteBuffer;

/**
 * The optional parts of the wire, as the flags of a join and of a welcome. The client offers those that it has, and the
 * server answers with those that both will use.
 *
 * <p>The flags byte is full, so further ones are a list of extensions at the payload's end, each a type (u8), a length
 * (u8) and that many bytes. Unknown types are skipped.
 *
 * @param flags the flags byte, and above it bit 7 + n for the extension of type n
 * @param maxDatagramBytes with {@link #PATH_MTU}, the size that probing may go up to
 */
public record Capabilities(int flags, int maxDatagramBytes) {
    /** AES-GCM in place of ChaCha20-Poly1305. */
    public static final int AES_GCM = 1;
    /** The frame that says how the data ended. */
    public static final int FINAL_FRAME = 1 << 1;

    /** The ACK that says when its newest datagram arrived. */
    public static final int ARRIVAL_TIME = 1 << 2;

    /** Credit that starts small, and the frame that asks for more. */
    public static final int CREDIT_REQUESTS = 1 << 3;

    /** A datagram size that follows the path, and frames that travel in pieces. */
    public static final int PATH_MTU = 1 << 4;

    /** The parity frame. It is used only together with {@link #PATH_MTU}. */
    public static final int PARITY = 1 << 5;

    /** The kick frame, and an answer to a close that says "gone". */
    public static final int CONFIRMED_CLOSE = 1 << 6;
    /** AES-GCM too, offered unasked by an end that has it fast and free of garbage. */
    public static final int FAST_AES_GCM = 1 << 7;

    /** The frame that says for how long the application has left messages unread. */
    public static final int UNREAD_FRAME = 1 << 8;

    /** The frame that repeats a block behind a short header. */
    public static final int REPEAT_FRAME = 1 << 9;

    /** The frames that send a client to another server. */
    public static final int REDIRECT = 1 << 10;

    /** An ACK that may wait for the next tick, while both ends tick. */
    public static final int ACK_WITH_TICK = 1 << 11;

    /** The highest type of extension that is known. */
    private static final int EXTENSIONS = 4;

    /** The most that the fields behind the base wire's take. */
    static final int MAX_TAIL_BYTES = Short.BYTES + 2 * EXTENSIONS;

    public Capabilities(int flags) {
        this(flags, 0);
    }

    /** Reads the fields that follow the base wire's. */
    Capabilities readTail(ByteBuffer in) {
        int datagramBytes = has(PATH_MTU) ? Short.toUnsignedInt(in.getShort()) : 0;
        int all = flags;
        while (in.remaining() >= 2) {
            int type = Byte.toUnsignedInt(in.get());
            int length = Byte.toUnsignedInt(in.get());
            if (length > in.remaining()) {
                break;
            }
            in.position(in.position() + length);
            all |= type >= 1 && type <= EXTENSIONS ? extension(type) : 0;
        }
        return new Capabilities(all, datagramBytes);
    }

    ByteBuffer writeTail(ByteBuffer out) {
        if (has(PATH_MTU)) {
            out.putShort((short) maxDatagramBytes);
        }
        for (int type = 1; type <= EXTENSIONS; type++) {
            if (has(extension(type))) {
                out.put((byte) type).put((byte) 0);
            }
        }
        return out;
    }

    private static int extension(int type) {
        return 1 << (Byte.SIZE - 1 + type);
    }

    static Capabilities read(ByteBuffer in) {
        return new Capabilities(Byte.toUnsignedInt(in.get()));
    }

    ByteBuffer write(ByteBuffer out) {
        return out.put((byte) flags);
    }

    public boolean has(int capability) {
        return (flags & capability) != 0;
    }

    public Capabilities intersect(Capabilities other) {
        return new Capabilities(flags & other.flags, Math.min(maxDatagramBytes, other.maxDatagramBytes));
    }
}
