package io.tickwire.internal.transfer.file;

/** The state that one peer's downloads share. They have one credit, so the spool counts them as one writer. */
public final class DiskShare {
    long writeSecond;
    long activeNs;
}
