package io.tickwire.internal.channel;

import io.tickwire.internal.memory.Block;
import io.tickwire.internal.memory.MemoryAccount;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/**
 * How far a peer may send on one channel, and the memory reserved for that data. Credit starts at the floor that any
 * channel may hold. It widens while the reader keeps up or when the sender asks, but only as far as blocks can be
 * reserved. A peer without credit requests is given the whole window with nothing reserved, so its data is turned away
 * once the channel is over its share of the pool.
 */
public final class ReceiveCredit {
    /** Credit is renewed in steps of this share of its width. */
    private static final int STEPS = 4;
    /** Credit widens without a request until a step lasts this long, and narrows when one lasts four times as long. */
    private static final long STEP_NS = Time.SECOND_NS;

    private static final int MAX_UNASKED_BLOCKS = 256;

    private final MemoryAccount account;
    private final Reassembly reassembly;
    private final int windowBlocks;
    private final int floorBlocks;
    private final int messageBlocks;
    private long limit;
    /** Blocks below this sequence have their memory reserved. */
    private long backedLimit;
    /** What the sender's next message needs. */
    private long neededLimit;

    private int widthBlocks;
    /** The width that the last grant had, which is less where memory is short. */
    private int grantedBlocks;

    private boolean asked;
    private long renewedNs;
    /** The first sequence of the message that {@link #reserveForNextMessage} has reserved for, or NEVER. */
    private long reservedMessage = Time.NEVER;

    /**
     * Makes a channel's credit.
     *
     * @param floorBlocks the credit that is given without reserving
     * @param messageBlocks the blocks of the largest message
     */
    public ReceiveCredit(
            MemoryAccount account, Reassembly reassembly, int windowBlocks, int floorBlocks, int messageBlocks) {
        this.account = account;
        this.reassembly = reassembly;
        this.windowBlocks = windowBlocks;
        this.floorBlocks = floorBlocks;
        this.messageBlocks = messageBlocks;
        widthBlocks = floorBlocks;
        grantedBlocks = floorBlocks;
        limit = reassembly.first() + floorBlocks;
    }

    public long limit() {
        return limit;
    }

    /** Returns the room for data that nothing was reserved for. Fragments must leave enough to finish some message. */
    public int roomBlocks(boolean whole) {
        return whole || account.roomBlocks(MemoryBudget.Need.MESSAGE) > messageBlocks
                ? account.roomBlocks(MemoryBudget.Need.BACKLOG)
                : 0;
    }

    /**
     * Takes a block for reliable data, or returns null if the channel is over its share.
     *
     * @param readAll whether the application has read all that came before
     * @param whole whether the data is no fragment
     */
    public @Nullable Block take(
            long sequence, boolean readAll, boolean whole, boolean ordered, MemoryBudget.Need need) {
        if (sequence >= backedLimit || account.reservedBlocks() == 0) {
            long first = reassembly.first();
            if (whole ? fitsWhole(sequence == first, readAll, ordered, need) : roomBlocks(false) > 0) {
                return account.take();
            }
            int blocks = Math.min(messageBlocks, floorBlocks); // A longer message would have asked for credit.
            if (!readAll
                    || whole
                    || sequence >= first + blocks
                    || !reserveForNextMessage(blocks, Math.max(1, reassembly.missingBelow(first + blocks)))) {
                return null;
            }
        }
        return account.takeReserved();
    }

    private boolean fitsWhole(boolean next, boolean readAll, boolean ordered, MemoryBudget.Need need) {
        if (next && readAll) {
            // Later messages may fill the channel's share, and cannot be read before this one.
            return account.hasFreeBlock();
        }
        // A message behind a gap must leave enough room to finish the one that it waits for.
        return account.roomBlocks(need) > 0 && (next || !ordered || account.hasRoomBesideShortMessage());
    }

    /**
     * Reserves for the message that holds up all the others. Unfinished messages could otherwise fill the pool, and
     * wait for each other for good.
     *
     * @param blocks the most that the message can have
     * @param missingBlocks how many of those to reserve
     */
    public boolean reserveForNextMessage(int blocks, int missingBlocks) {
        boolean isShort = blocks <= MemoryBudget.FLOOR_BLOCKS;
        if (missingBlocks - account.reservedBlocks()
                > account.roomBlocks(isShort ? MemoryBudget.Need.SHORT_MESSAGE : MemoryBudget.Need.MESSAGE)) {
            return false;
        }
        account.reserve(Math.max(missingBlocks, account.reservedBlocks()));
        reservedMessage = reassembly.first();
        backedLimit = Math.max(backedLimit, reservedMessage + blocks);
        return true;
    }

    /**
     * Takes a request for credit. A sender with no backlog uses one to give back the credit beyond {@code wantedLimit}.
     */
    public void onRequest(long wantedLimit, int backlogBlocks, long unreadBlocks) {
        asked = backlogBlocks > 0;
        neededLimit = asked ? wantedLimit : 0;
        if (!asked) {
            widthBlocks = floorBlocks;
            grantedBlocks = floorBlocks;
            limit = Math.min(limit, wantedLimit);
            // What was sent before may still be on its way, and keeps its memory.
            account.reserve((int) Math.max(0, account.reservedBlocks() - Math.max(0, backedLimit - limit)));
            backedLimit = Math.min(backedLimit, limit);
        } else if (unreadBlocks <= widthBlocks / 2) {
            // A sender's backlog is capped by its queue, while a fast path holds several times as much, so grant more
            // than it shows.
            widthBlocks = Math.min(windowBlocks, Math.max(2 * widthBlocks, 8 * backlogBlocks));
        }
    }

    /** Raises the credit if enough has been read and there is memory, and tells whether it did. */
    public boolean renew(long unreadBlocks, long nowNs) {
        long first = reassembly.first();
        if (first <= reservedMessage && reservedMessage != Time.NEVER) {
            return false; // That memory is lent for one message, and must not turn into credit.
        }
        if (first > reservedMessage || first + floorBlocks >= backedLimit) {
            end(); // Whatever may still come is within the floor.
        }
        long read = first - unreadBlocks;
        boolean blocked = neededLimit > limit
                && neededLimit <= read + windowBlocks
                && (unreadBlocks == 0 || neededLimit <= read + widthBlocks);
        if (!blocked && (read + widthBlocks - limit < widthBlocks / STEPS || neededLimit > limit)) {
            return false;
        }
        long granted = affordableLimit(first, unreadBlocks, blocked);
        if (granted <= limit
                || (blocked ? granted < neededLimit : granted - limit < Math.min(widthBlocks, limit - read) / STEPS)) {
            return false;
        }
        limit = granted;
        grantedBlocks = (int) Math.min(widthBlocks, granted - read);
        if (granted > read + floorBlocks) {
            backedLimit = granted;
            account.reserve((int) Math.max(0, granted - arrivedUpTo(first, unreadBlocks)));
        }
        adaptWidth(unreadBlocks, nowNs);
        return true;
    }

    private long affordableLimit(long first, long unreadBlocks, boolean blocked) {
        long read = first - unreadBlocks;
        long covered = arrivedUpTo(first, unreadBlocks) + account.reservedBlocks();
        long affordable = covered + account.roomBlocks(asked ? MemoryBudget.Need.BACKLOG : MemoryBudget.Need.AHEAD);
        long granted = Math.max(read + floorBlocks, Math.min(read + widthBlocks, affordable));
        boolean messageFits = blocked
                && (neededLimit <= affordable
                        || (unreadBlocks == 0
                                && neededLimit <= covered + account.roomBlocks(MemoryBudget.Need.MESSAGE)));
        return messageFits ? Math.max(granted, neededLimit) : granted;
    }

    /** Returns where the blocks that are here would end if they had no gaps. */
    private long arrivedUpTo(long first, long unreadBlocks) {
        return first + Math.max(0, account.heldBlocks() - unreadBlocks);
    }

    private void adaptWidth(long unreadBlocks, long nowNs) {
        long stepNs = nowNs - renewedNs;
        renewedNs = nowNs;
        if (stepNs < STEP_NS && unreadBlocks <= widthBlocks / STEPS && widthBlocks < MAX_UNASKED_BLOCKS) {
            widthBlocks = Math.min(windowBlocks, 2 * widthBlocks);
        } else if (stepNs > 4 * STEP_NS && widthBlocks > floorBlocks) {
            widthBlocks = Math.max(floorBlocks, widthBlocks / 2);
        }
    }

    public boolean isBlocked() {
        return neededLimit > limit;
    }

    /** Tells whether the sender may soon have to wait, so that reading or freed memory should be looked at promptly. */
    public boolean isLow() {
        return neededLimit > limit || limit - reassembly.end() < grantedBlocks / 2;
    }

    /** Returns after how many more blocks read {@link #renew} is worth calling. */
    public long stepBlocks(long unreadBlocks) {
        return Math.min(unreadBlocks, Math.max(1, grantedBlocks / STEPS));
    }

    /** Lets go of the memory that is reserved. */
    public void end() {
        account.reserve(0);
        backedLimit = 0;
        reservedMessage = Time.NEVER;
    }
}
