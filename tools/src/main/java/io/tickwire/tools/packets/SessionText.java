package io.tickwire.tools.packets;

import static io.tickwire.tools.packets.Text.RAW_24;
import static io.tickwire.tools.packets.Text.flag;
import static io.tickwire.tools.packets.Text.format;
import static java.nio.ByteOrder.BIG_ENDIAN;

import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.SessionHeader;
import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.collections.Int2ObjectCache;
import org.agrona.concurrent.UnsafeBuffer;

/** Finds out whether a native connection's datagram can be read, and if so has its frames put into words. */
final class SessionText {
    private static final int CHECKSUM_BYTES = 4;
    private static final int AEAD_TAG_BYTES = 16;
    private static final int COUNTER_MASK = 0xFF_FFFF;
    private static final int MAX_COUNTER_STEP = 16;
    private static final int NO_SEED = -1;

    /** The seed of the last datagram that looked like frames, for each connection id that had one that did not. */
    private final Int2ObjectCache<Integer> doubted = new Int2ObjectCache<>(8192, 8, seed -> {});

    private final FrameText frames;

    SessionText(FrameText frames) {
        this.frames = frames;
    }

    /** Returns the header's line, and then those of the frames. */
    List<String> describe(DirectBuffer in, boolean whole) {
        String header = format(
                "session id=%08x counter=%d%s%s%s",
                SessionHeader.connectionId(in),
                counter(in),
                flag(SessionHeader.has(in, SessionHeader.ACK_NOW), "ack-now"),
                flag(SessionHeader.has(in, SessionHeader.PAIR_SECOND), "pair-second"),
                flag(SessionHeader.has(in, SessionHeader.NO_ROOM), "no-room"));
        if (!whole) {
            return List.of(header);
        }
        boolean decrypted = isDecrypted(in);
        if (!decrypted && !isPlaintext(in)) {
            return List.of(header + " encrypted");
        }
        List<String> lines = new ArrayList<>(List.of(header + (decrypted ? " decrypted" : " plaintext")));
        frames.describe(in, in.capacity() - (decrypted ? AEAD_TAG_BYTES : CHECKSUM_BYTES), lines);
        return lines;
    }

    /** Tells whether a whole datagram reads as frames, decrypted or in plaintext. A redirect's are too like noise. */
    static boolean hasFrames(DirectBuffer in) {
        int end = in.capacity() - (isDecrypted(in) ? AEAD_TAG_BYTES : CHECKSUM_BYTES);
        return end > SessionHeader.BYTES
                && Frames.type(in, SessionHeader.BYTES) < Frames.REDIRECT
                && Frames.areWellFormed(in, SessionHeader.BYTES, end);
    }

    /** Tells whether a header continues the connection of an earlier one, perhaps after some loss. */
    static boolean follows(DirectBuffer earlier, DirectBuffer next) {
        int step = (counter(next) - counter(earlier)) & COUNTER_MASK;
        return SessionHeader.connectionId(next) == SessionHeader.connectionId(earlier)
                && step > 0
                && step <= MAX_COUNTER_STEP;
    }

    private static boolean isDecrypted(DirectBuffer in) {
        int end = in.capacity() - AEAD_TAG_BYTES;
        return end > SessionHeader.BYTES && in.getLong(end) == 0 && in.getLong(end + Long.BYTES) == 0;
    }

    /**
     * Ciphertext looks like frames now and then. But a plaintext tag is the CRC, XORed with the counter and a seed that
     * stays the same, so a connection in doubt is believed once it repeats its seed.
     */
    private boolean isPlaintext(DirectBuffer in) {
        int id = SessionHeader.connectionId(in);
        int end = in.capacity() - CHECKSUM_BYTES;
        Integer lastSeed = doubted.get(id);
        if (!Frames.areWellFormed(in, SessionHeader.BYTES, end)) {
            doubted.put(id, lastSeed == null ? Integer.valueOf(NO_SEED) : lastSeed);
            return false;
        } else if (lastSeed == null) {
            return true;
        }
        int seed = (in.getInt(end, BIG_ENDIAN) ^ Text.crc32c(in, end) ^ counter(in)) & COUNTER_MASK;
        doubted.put(id, Integer.valueOf(seed));
        return seed == lastSeed;
    }

    /** With segmentation offload, tcpdump sees a run of equal datagrams as one. Returns the size of each. */
    static int segmentBytes(DirectBuffer run) {
        DirectBuffer next = new UnsafeBuffer(0, 0);
        for (int offset = SessionHeader.BYTES; offset + SessionHeader.BYTES <= run.capacity(); offset++) {
            next.wrap(run, offset, SessionHeader.BYTES);
            if (SessionHeader.matches(next)
                    && SessionHeader.connectionId(next) == SessionHeader.connectionId(run)
                    && counter(next) == ((counter(run) + 1) & COUNTER_MASK)) {
                return offset;
            }
        }
        return run.capacity();
    }

    private static int counter(DirectBuffer in) {
        return (int) SessionHeader.counter(in, RAW_24);
    }
}
