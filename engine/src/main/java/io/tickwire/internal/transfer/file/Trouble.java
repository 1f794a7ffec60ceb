package io.tickwire.internal.transfer.file;

import io.tickwire.internal.host.FileTrouble;
import io.tickwire.transfer.AbortReason;
import io.tickwire.transfer.AbortReason.Cause;
import java.io.IOException;

/** A failure of file work whose cause is known. */
final class Trouble extends IOException {
    private static final long serialVersionUID = 1;

    private final Cause kind;

    Trouble(Cause kind, String text) {
        super(text);
        this.kind = kind;
    }

    /** Words a failure for both ends. The peer sees it, so it names no local path. */
    static AbortReason reasonFor(Exception error) {
        return new AbortReason(
                error instanceof Trouble trouble ? trouble.kind : Cause.IO_ERROR, FileTrouble.causeOf(error), false);
    }
}
