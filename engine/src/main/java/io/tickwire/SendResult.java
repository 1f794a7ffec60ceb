package io.tickwire;

/** The answer to a send, which never blocks. */
public enum SendResult {
    /** The message was copied and will be sent. */
    QUEUED,
    /** Nothing was copied. {@link Handler#onWritable} says when to try again. */
    BACK_PRESSURED,
    /** Nothing was copied, because the connection is closing or has ended. */
    CLOSED,
    /**
     * Nothing was copied, because this peer takes less than this endpoint's settings allow. It is an answer and not an
     * exception, so that no client can make a server's tick throw. See {@link Connection#maxMessageBytes()}.
     */
    TOO_LARGE
}
