package io.tickwire.transfer;

import java.util.Locale;

/**
 * Why a transfer ended early.
 *
 * @param cause the kind of ending; later releases may add causes
 * @param text the reason in words; it may come from the peer, so escape it before showing it
 * @param byPeer whether the other end aborted
 */
public record AbortReason(Cause cause, String text, boolean byPeer) {
    /** The kinds of ending. Their order gives their codes on the wire, so a new one goes last. */
    public enum Cause {
        /** The peer gave a cause that this release does not know. */
        OTHER,
        /** An application called {@link Transfer#abort}. */
        CANCELLED,
        /** The receiver did not accept the offer. */
        REFUSED,
        /** A newer transfer of the same type, or to the same file, took its place. */
        SUPERSEDED,
        /** The peer has no receiver for this type, or no transfers at all. */
        UNSUPPORTED,
        /** The size is above the receiver's limit, or a payload needs more than 65,535 segments. */
        TOO_LARGE,
        /** The receiver is at {@link TransferSettings#MAX_INCOMING}, or another process is writing the file. */
        BUSY,
        /** The peer was silent for {@link TransferSettings#GIVE_UP_TIMEOUT}. */
        TIMED_OUT,
        /** The connection ended, or the endpoint or carrier was closed. */
        DISCONNECTED,
        /** The file's name is not a plain name on the receiver's file system. */
        BAD_NAME,
        /** The receiver has a different file under that name. */
        FILE_EXISTS,
        /** The receiver's disk has no room for the file. */
        DISK_FULL,
        /** A file could not be read or written. */
        IO_ERROR,
        /** The source is no longer the file that was hashed. */
        SOURCE_CHANGED,
        /** The bytes received do not have the promised hash, and were deleted. */
        CORRUPT,
        /** The application's receiver or listener threw, which is logged at that end. */
        CALLBACK_FAILED,
        /** Tickwire, or a buffer or sender that it was given, failed unexpectedly, which is logged at that end. */
        INTERNAL_ERROR
    }

    @Override
    public String toString() {
        String kind = cause.name().toLowerCase(Locale.ROOT).replace('_', ' ');
        return text.isEmpty() ? kind : kind + ": " + text;
    }
}
