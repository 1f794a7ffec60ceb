package io.tickwire.internal.transfer.file;

/** What one peer's downloads have in common. They share a credit, so they count as one writer. */
public final class DiskShare {
    long writeSecond;
    long activeNs;
}
