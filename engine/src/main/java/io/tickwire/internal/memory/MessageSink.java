package io.tickwire.internal.memory;

/** Where a connection's blocks go when the agent is done with them: to the thread that polls. */
public interface MessageSink {
    /** Posts a receipt, or the blocks of one whole message linked from the last back to the first. */
    void post(Block last, Block first);

    /** Tells whether anybody will read a channel. */
    boolean isServed(int channel);

    /** Returns how many of a channel's posted blocks the handler has finished with. */
    long readBlocks(int channel);

    /**
     * Has the agent told when {@link #readBlocks} reaches a count. The caller must then look whether it has already.
     */
    void notifyAtRead(int channel, long count);
}
