package io.tickwire;

/** The answer to a send, which never blocks. */
public enum SendResult {
    /** The message was copied and will be sent. */
    QUEUED,
    /** Nothing was copied. {@link Handler#onWritable} says when to try again. */
    BACK_PRESSURED,
    /** Nothing was copied, because the connection is closing or has ended. */
    CLOSED
}
