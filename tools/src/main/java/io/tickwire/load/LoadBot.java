package io.tickwire.load;

import io.tickwire.Channel;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Redirect;
import io.tickwire.SendResult;

/** One player in a load test. One thread makes every call. An exception ends the run, which then throws it. */
public interface LoadBot {
    /**
     * Sends the message of an action that is due, and returns what the connection answered. Unless that is
     * {@link SendResult#QUEUED}, the same message is asked for again later, and its time keeps running.
     *
     * @param sequence counts this bot's messages of this action from 0
     */
    SendResult send(Action action, long sequence);

    /** Takes a message from the server. If it answers one of the bot's, call {@link LoadClient#answered}. */
    void onMessage(Message message);

    /** Takes the fate of a message that was sent with a tag. It can stand in for an answer. */
    default void onReceipt(Channel channel, long tag, Receipt receipt) {}

    /**
     * Answers a redirect, which by default it follows. {@link LoadClient#connection()} is the new connection once that
     * has opened, and the actions go on there. The old server's last messages come to {@link #onLateMessage}.
     */
    default void onRedirect(Redirect redirect) {
        redirect.follow();
    }

    /** Takes one of the last messages of a server that the bot has left. */
    default void onLateMessage(Message message) {
        onMessage(message);
    }

    /** Says that the bot is at another server now, where it may have to log in again. */
    default void onRedirected() {}

    /**
     * Tells whether the actions may begin, as after a login or a download. It is asked until it says yes. A bot that is
     * not ready within the run's patience counts as one that could not connect.
     */
    default boolean isReady() {
        return true;
    }
}
