package io.tickwire.internal.nativewire;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.session.ParityFrame;
import io.tickwire.codec.session.PieceFrame;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.parity.SymbolSum;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.ReceiveWindow;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** The datagram being written. One serves all of an endpoint's sessions, since the agent writes one at a time. */
final class DatagramBuilder {
    /** Room for the gaps of one NAK, as pairs of first and last. */
    final long[] nakRanges = new long[2 * ReceiveWindow.MAX_NAK_RANGES];

    final UnsafeBuffer buffer;
    /** The sum of a parity frame that is being made or taken apart. */
    final SymbolSum sum;
    /** The offset of the next frame. */
    int position;

    int headerFlags;
    /** The flags of {@link SentDatagrams}. */
    int sentFlags;

    /** What the window and the pace let in. */
    boolean dataAllowed;

    boolean bulkAllowed;
    /** Whether it holds data above priority 0. */
    boolean hasGameData;
    /** Whether parity is to cover it. */
    boolean covered;

    boolean hasFragment;
    /** Whether it holds a fragment of an unreliable message, which nothing but parity can save. */
    boolean hasUnreliableFragment;
    /** The offset of its first block frame, or 0. */
    int firstBlockOffset;
    /** The index of the source that is writing. */
    int source;

    private @Nullable NetworkPath path;
    private @Nullable SentDatagrams sent;
    private int end;

    /** Holds a frame while its pieces are written. */
    private final UnsafeBuffer spare;

    private int spareBytes;

    DatagramBuilder(UnsafeBuffer buffer) {
        this.buffer = buffer;
        spare = new UnsafeBuffer(new byte[buffer.capacity()]);
        sum = new SymbolSum(buffer.capacity());
    }

    /** Starts a datagram whose frames must end by {@code endOffset}. */
    void begin(NetworkPath way, SentDatagrams history, int endOffset) {
        if (path != way) { // A store of a reference costs more than the test.
            path = way;
            sent = history;
        }
        end = endOffset;
        position = SessionHeader.BYTES;
        headerFlags = 0;
        sentFlags = 0;
        hasGameData = false;
        covered = false;
        firstBlockOffset = 0;
        hasFragment = false;
        hasUnreliableFragment = false;
    }

    NetworkPath path() {
        return requireNonNull(path);
    }

    long counter() {
        return requireNonNull(sent).next();
    }

    boolean hasRoom(int bytes) {
        return bytes <= end - position;
    }

    /** Like {@link #hasRoom}, but an empty datagram stretches to hold one frame, and then leaves in pieces. */
    boolean makeRoom(int bytes) {
        end = isEmpty() ? Math.max(end, position + bytes) : end;
        return hasRoom(bytes);
    }

    /** Has parity cover this datagram, and keeps further frames from making that too long for a datagram of its own. */
    void cover() {
        end = covered ? end : Math.max(position, end - ParityFrame.HEADER_BYTES);
        covered = true;
    }

    /** Sets aside what was written, and returns how many pieces it makes in datagrams that end at this offset. */
    int cutIntoPieces(int endOffset) {
        spareBytes = position - SessionHeader.BYTES;
        spare.putBytes(0, buffer, SessionHeader.BYTES, spareBytes);
        int roomBytes = endOffset - SessionHeader.BYTES - PieceFrame.HEADER_BYTES;
        return (spareBytes + roomBytes - 1) / roomBytes;
    }

    void writePiece(int index, int count) {
        position = PieceFrame.write(buffer, SessionHeader.BYTES, index, count, spare, spareBytes);
    }

    boolean isEmpty() {
        return position == SessionHeader.BYTES;
    }

    boolean hasData() {
        return (sentFlags & SentDatagrams.HAS_DATA) != 0;
    }

    /** Takes in a frame that was written at {@link #position} and asks for no ACK. */
    void add(int frameEnd) {
        assert frameEnd > position && frameEnd <= end : "a frame must fit its datagram";
        position = frameEnd;
    }

    /** Takes in a frame that the peer acknowledges. */
    void addEliciting(int frameEnd) {
        add(frameEnd);
        sentFlags |= SentDatagrams.ELICITING;
    }

    /** Takes in a frame that counts against the pace. */
    void addData(int frameEnd) {
        addEliciting(frameEnd);
        sentFlags |= SentDatagrams.HAS_DATA;
    }

    /** Has this datagram's fate told to the source that is writing. The token must fit in 60 bits. */
    void track(long token) {
        requireNonNull(sent).addToken(source, token);
    }
}
