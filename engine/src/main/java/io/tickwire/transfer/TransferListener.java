package io.tickwire.transfer;

import io.tickwire.internal.transfer.common.TransferHandle;

/**
 * Follows one end of a transfer, which finishes with exactly one call of {@link #onCompleted} or {@link #onAborted}. An
 * exception thrown here is counted and logged, and one from {@link #onProgress} also aborts the transfer.
 */
@FunctionalInterface
public interface TransferListener {
    /** Says that {@link Transfer#transferredBytes()} has grown. It comes at most 50 times a second. */
    default void onProgress(Transfer transfer) {}

    /** Says that the receiver has every byte. */
    void onCompleted(Transfer transfer);

    /**
     * Says that the transfer ended early. A receiver's buffer may hold some of the bytes. By default a failure is
     * logged.
     */
    default void onAborted(Transfer transfer, AbortReason reason) {
        if (transfer instanceof TransferHandle handle) {
            handle.logUnhandled(reason);
        }
    }
}
