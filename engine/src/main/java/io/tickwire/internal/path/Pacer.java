package io.tickwire.internal.path;

import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.support.Time;

/**
 * Holds datagrams to congestion control's window and pace, on either wire. The pace is a budget of bytes, so that a
 * coarse timer still reaches the rate. Game messages have a budget of their own, so that they never wait for bulk data,
 * and are charged to bulk's as well, so that bulk gets only what they leave.
 */
public final class Pacer {
    /** A backlog keeps its allowance over this much lateness at most, which covers a game loop at 30 Hz. */
    public static final long MAX_LATENESS_NS = 35 * Time.MILLISECOND_NS;

    private static final int LATENESS_MEMORY_TURNS = 128;
    /** Waking more often than this costs more than the datagrams. */
    private static final long BACKLOG_BURST_NS = Time.MILLISECOND_NS;

    private static final long IDLE_BURST_NS = BACKLOG_BURST_NS / 4;
    /** A tick of this many datagrams leaves at once, and any router can queue it. */
    private static final int GAME_DATAGRAMS = 4;

    private final CongestionControl congestion;
    private final int datagramBytes;
    private double bulkBytes;
    private double gameBytes;
    private double bulkBytesPerNs;
    private double gameBytesPerNs;
    private long windowBytes;
    private long gameWindowBytes;
    private long refilledNs;
    /** The wake-up that was last asked for, and the worst recent delay of one. */
    private long wakeNs = Time.NEVER;

    private long latenessNs;
    private boolean backlog;
    private boolean gameFree;
    /** Whether the last datagram began a probe pair, whose second goes whatever the window and the pace say. */
    private boolean pairOpen;

    public Pacer(CongestionControl congestion, int datagramBytes) {
        this.congestion = congestion;
        this.datagramBytes = datagramBytes;
    }

    /** Adds what has accrued since the last burst. */
    public void beginBurst(long nowNs) {
        bulkBytesPerNs = (double) Math.max(1, congestion.paceBytesPerSecond()) / Time.SECOND_NS;
        long freeRate = congestion.gameBytesPerSecond(nowNs);
        gameFree = freeRate > 0;
        gameBytesPerNs = Math.max(bulkBytesPerNs, (double) freeRate / Time.SECOND_NS);
        windowBytes = congestion.windowBytes();
        gameWindowBytes = congestion.gameWindowBytes(nowNs);
        latenessNs =
                Math.max(latenessNs - latenessNs / LATENESS_MEMORY_TURNS, Math.min(nowNs - wakeNs, MAX_LATENESS_NS));
        wakeNs = Time.NEVER;
        long burstNs = backlog ? Math.max(latenessNs, BACKLOG_BURST_NS) : IDLE_BURST_NS;
        long elapsedNs = nowNs - refilledNs;
        refilledNs = nowNs;
        bulkBytes = Math.min(bulkBytes + bulkBytesPerNs * elapsedNs, bulkBytesPerNs * burstNs + datagramBytes);
        gameBytes = Math.min(
                gameBytes + gameBytesPerNs * elapsedNs,
                gameBytesPerNs * burstNs + (gameFree ? GAME_DATAGRAMS - 1 : 0.5) * datagramBytes);
    }

    public boolean allows(long bytesInFlight, boolean game) {
        return pairOpen || (hasWindow(bytesInFlight, game) && (game ? gameBytes : bulkBytes) > 0);
    }

    /** Returns the cap on bytes in flight, which no ACK can change during a burst. */
    public long windowBytes() {
        return windowBytes;
    }

    public void openPair() {
        pairOpen = true;
    }

    public boolean isPairOpen() {
        return pairOpen;
    }

    /** Tells whether data was left after the last burst. */
    public boolean hasBacklog() {
        return backlog;
    }

    public void onSent(int bytes, boolean game, boolean beginsPair, long nowNs) {
        congestion.onSent(bytes, game, nowNs);
        gameBytes -= game ? bytes : 0;
        // Game messages may go faster than the pace for long, and bulk should not inherit that debt.
        bulkBytes = Math.max(bulkBytes - bytes, Math.min(bulkBytes, -GAME_DATAGRAMS * datagramBytes));
        pairOpen = beginsPair;
    }

    /**
     * Returns when {@link #allows} turns true by itself, and expects the next burst then. A full window takes an ACK.
     */
    public long allowsAtNs(long bytesInFlight, boolean game) {
        if (!hasWindow(bytesInFlight, game)) {
            return Time.NEVER;
        }
        wakeNs = refilledNs + (long) (game ? -gameBytes / gameBytesPerNs : -bulkBytes / bulkBytesPerNs) + 1;
        return wakeNs;
    }

    /** Takes the number of blocks that are left, and tells whether one could go now. */
    public boolean endBurst(int blocksLeft, long bytesInFlight, boolean game, long nowNs) {
        pairOpen = false;
        backlog = blocksLeft > 0;
        boolean allowed = allows(bytesInFlight, game);
        boolean restOfTick =
                game && gameFree && (double) (blocksLeft - 1) * datagramBytes < gameBytesPerNs * MAX_LATENESS_NS;
        if (backlog && !allowed && !restOfTick) {
            congestion.onLimited(game, nowNs);
        }
        return allowed;
    }

    private boolean hasWindow(long bytesInFlight, boolean game) {
        return bytesInFlight < windowBytes + (game ? gameWindowBytes : 0);
    }
}
