package io.tickwire.tools.serve;

import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.ErrorAction;
import io.tickwire.Handler;
import io.tickwire.JoinRequest;
import io.tickwire.Message;
import io.tickwire.Receipt;
import io.tickwire.Redirect;
import org.jspecify.annotations.Nullable;

/** Passes every event on, so that a subclass overrides only those it adds to. */
public class ForwardingHandler implements Handler {
    private final Handler next;

    protected ForwardingHandler(Handler next) {
        this.next = next;
    }

    @Override
    public void onJoin(JoinRequest request) {
        next.onJoin(request);
    }

    @Override
    public void onOpen(Connection connection) {
        next.onOpen(connection);
    }

    @Override
    public void onEnter(Connection connection) {
        next.onEnter(connection);
    }

    @Override
    public void onLeave(Connection connection) {
        next.onLeave(connection);
    }

    @Override
    public void onMessage(Connection connection, Message message) {
        next.onMessage(connection, message);
    }

    @Override
    public void onReceipt(Connection connection, Channel channel, long tag, Receipt receipt) {
        next.onReceipt(connection, channel, tag, receipt);
    }

    @Override
    public void onWritable(Connection connection, Channel channel) {
        next.onWritable(connection, channel);
    }

    @Override
    public void onRedirect(Connection connection, Redirect redirect) {
        next.onRedirect(connection, redirect);
    }

    @Override
    public void onRedirectFailed(Connection connection, CloseReason reason) {
        next.onRedirectFailed(connection, reason);
    }

    @Override
    public void onClose(Connection connection, CloseReason reason) {
        next.onClose(connection, reason);
    }

    @Override
    public ErrorAction onError(@Nullable Connection connection, Exception error) {
        return next.onError(connection, error);
    }
}
