package io.tickwire.internal.socket;

/** One descriptor that a {@link PolledNetwork} reads. */
public abstract class PolledSocket {
    static final long NO_POLL = Long.MAX_VALUE;
    boolean queued;
    public boolean watched;
    public boolean open = true;

    /** Whether the last read found the socket empty. */
    public boolean empty = true;

    /** The number of the poll after which this socket was read once, without checking that this emptied it. */
    long readOnceAtPoll = NO_POLL;

    /** Delivers about {@code limit} datagrams at most, sets {@link #empty} and returns their number. */
    public abstract int read(int limit);

    public abstract void close();
}
