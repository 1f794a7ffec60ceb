package io.tickwire.internal.nativewire.datagram;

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
public final class DatagramBuilder {
    /** Room for the gaps of one NAK, as pairs of first and last. */
    public final long[] nakRanges = new long[2 * ReceiveWindow.MAX_NAK_RANGES];

    public final UnsafeBuffer buffer;
    /** The sum of a parity frame that is being made or taken apart. */
    public final SymbolSum sum;
    /** The offset of the next frame. */
    public int position;

    public int headerFlags;
    /** The flags of {@link SentDatagrams}. */
    public int sentFlags;

    /** What the window and the pace let in. */
    public boolean dataAllowed;

    public boolean bulkAllowed;
    /** Whether it holds data above priority 0. */
    public boolean hasGameData;
    /** Whether parity is to cover it. */
    public boolean covered;

    public boolean hasFragment;
    /** Whether the parity for it rides with the next tick, and so is not owed now. */
    public boolean coveredByNextTick;
    /** The bytes of its frames that count against the pace. */
    public int dataBytes;
    /** Whether it holds a fragment of an unreliable message, which nothing but parity can save. */
    public boolean hasUnreliableFragment;
    /** The offset of its first block frame, or 0. */
    int firstBlockOffset;
    /** The index of the source that is writing. */
    public int source;

    private @Nullable NetworkPath path;
    private @Nullable SentDatagrams sent;
    private int end;

    /** Holds a frame while its pieces are written. */
    private final UnsafeBuffer spare;

    private int spareBytes;

    public DatagramBuilder(UnsafeBuffer buffer) {
        this.buffer = buffer;
        spare = new UnsafeBuffer(new byte[buffer.capacity()]);
        sum = new SymbolSum(buffer.capacity());
    }

    /** Starts a datagram whose frames must end by {@code endOffset}. */
    public void begin(NetworkPath way, SentDatagrams history, int endOffset) {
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
        coveredByNextTick = false;
        dataBytes = 0;
        firstBlockOffset = 0;
        hasFragment = false;
        hasUnreliableFragment = false;
    }

    public NetworkPath path() {
        return requireNonNull(path);
    }

    public long counter() {
        return requireNonNull(sent).next();
    }

    public boolean hasRoom(int bytes) {
        return bytes <= end - position;
    }

    /** Like {@link #hasRoom}, but an empty datagram stretches to hold one frame, and then leaves in pieces. */
    public boolean makeRoom(int bytes) {
        end = isEmpty() ? Math.max(end, position + bytes) : end;
        return hasRoom(bytes);
    }

    /** Has parity cover this datagram, and keeps further frames from making that too long for a datagram of its own. */
    public void cover() {
        end = covered ? end : Math.max(position, end - ParityFrame.HEADER_BYTES);
        covered = true;
    }

    /** Sets aside what was written, and returns how many pieces it makes in datagrams that end at this offset. */
    public int cutIntoPieces(int endOffset) {
        spareBytes = position - SessionHeader.BYTES;
        spare.putBytes(0, buffer, SessionHeader.BYTES, spareBytes);
        int roomBytes = endOffset - SessionHeader.BYTES - PieceFrame.HEADER_BYTES;
        return (spareBytes + roomBytes - 1) / roomBytes;
    }

    public void writePiece(int index, int count) {
        position = PieceFrame.write(buffer, SessionHeader.BYTES, index, count, spare, spareBytes);
    }

    public boolean isEmpty() {
        return position == SessionHeader.BYTES;
    }

    public boolean hasData() {
        return (sentFlags & SentDatagrams.HAS_DATA) != 0;
    }

    /** Takes in a frame that was written at {@link #position} and asks for no ACK. */
    public void add(int frameEnd) {
        assert frameEnd > position && frameEnd <= end : "a frame must fit its datagram";
        position = frameEnd;
    }

    /** Takes in a frame that the peer acknowledges. */
    public void addEliciting(int frameEnd) {
        add(frameEnd);
        sentFlags |= SentDatagrams.ELICITING;
    }

    /** Takes in a frame that counts against the pace. */
    public void addData(int frameEnd) {
        dataBytes += frameEnd - position;
        addEliciting(frameEnd);
        sentFlags |= SentDatagrams.HAS_DATA;
    }

    /** Has this datagram's fate told to the source that is writing. The token must fit in 60 bits. */
    public void track(long token) {
        requireNonNull(sent).addToken(source, token);
    }
}
