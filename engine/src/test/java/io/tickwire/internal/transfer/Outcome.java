package io.tickwire.internal.transfer;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.SharedFile;
import io.tickwire.transfer.Transfer;
import io.tickwire.transfer.TransferListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A listener that keeps what it is told, and checks that nothing follows the final callback. */
final class Outcome implements TransferListener {
    final List<Long> progress = new ArrayList<>();

    private int finalCalls;
    private boolean progressAfterEnd;
    private @Nullable AbortReason reason;

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    static UnsafeBuffer payload(int length) {
        return new UnsafeBuffer(bytes(length));
    }

    static SharedFile file(Path path, byte[] bytes) throws IOException {
        return SharedFile.hash(Files.write(path, bytes));
    }

    @Override
    public void onProgress(Transfer transfer) {
        progressAfterEnd |= finalCalls > 0;
        progress.add(transfer.transferredBytes());
    }

    @Override
    public void onCompleted(Transfer transfer) {
        finalCalls++;
    }

    @Override
    public void onAborted(Transfer transfer, AbortReason abortReason) {
        finalCalls++;
        reason = abortReason;
    }

    boolean ended() {
        return finalCalls > 0;
    }

    /** Returns why the transfer was aborted, or null if it completed. */
    @Nullable
    AbortReason ending() {
        assertThat(finalCalls).as("final callbacks").isOne();
        assertThat(progressAfterEnd).as("progress after the end").isFalse();
        assertThat(progress).isSorted();
        return reason;
    }

    void assertCompleted() {
        assertThat(ending()).isNull();
    }

    AbortReason assertAborted(AbortReason.Cause cause) {
        assertThat(ending()).isNotNull().extracting(AbortReason::cause).isEqualTo(cause);
        return requireNonNull(reason);
    }
}
