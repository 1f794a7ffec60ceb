package io.tickwire.internal.socket;

/** One descriptor that a {@link PolledNetwork} reads. */
abstract class Source {
    boolean queued;
    boolean watched;
    boolean open = true;

    /** Whether the last read found the socket empty. */
    boolean empty = true;

    /** Delivers about {@code limit} datagrams at most, sets {@link #empty} and returns their number. */
    abstract int read(int limit);

    abstract void close();
}
