package io.tickwire.internal.exchange;

/** A session's own door for messages, which only the holder of the {@link AgentSeat} may use. */
public interface Intake {
    /**
     * Queues a message that fits a block.
     *
     * @param source anything that {@link Payloads#copy} takes
     * @return false if the pool is empty
     */
    boolean take(int channel, Object source, int offset, int length, long tag, long deadlineNs);
}
