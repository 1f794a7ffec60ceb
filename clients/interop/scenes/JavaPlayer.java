import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.PeerClock;
import io.tickwire.Redirect;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;
import org.agrona.concurrent.UnsafeBuffer;

final class JavaPlayer extends Player implements Handler {
    private final Endpoint endpoint;
    private Connection connection;
    private Connection joining;
    private Connection caller;
    private Ending endingDuringJoin;
    private boolean gone;

    JavaPlayer(SimHost host, Ticket ticket) {
        endpoint = host.builder(Stage.PROTOCOL).set(Limits.MAX_MESSAGE_BYTES, CPlayer.MAX_MESSAGE_BYTES).open();
        connection = endpoint.connect(ticket);
    }

    @Override
    void frame() {
        if (!gone) {
            if (polls) {
                endpoint.poll(this, 4096);
            }
            afterPoll.run();
        }
    }

    @Override
    boolean send(Channel channel, int length) {
        return connection.send(channel, new byte[length]) == SendResult.QUEUED;
    }

    @Override
    boolean sendTagged(Channel channel, int length) {
        return connection.send(channel, new UnsafeBuffer(new byte[length]), 0, length, length) == SendResult.QUEUED;
    }

    @Override
    long deliveredTag(Channel channel) {
        return connection.deliveredTag(channel);
    }

    @Override
    boolean reply(Channel channel, int length) {
        return caller.send(channel, new byte[length]) == SendResult.QUEUED;
    }

    @Override
    void close(String reason) {
        connection.close(reason);
    }

    @Override
    void quit() {
        gone = true;
        endpoint.close();
    }

    @Override
    Clock serverClock() {
        PeerClock clock = connection.peerClock();
        return clock.isKnown() ? new Clock(clock.nanoTime(), clock.errorNs()) : null;
    }

    @Override
    public void onRedirect(Connection from, Redirect redirect) {
        redirects++;
        switch (answer) {
            case FOLLOW -> joining = redirect.follow(redirect.ticket(), JOIN_PAYLOAD);
            case DECLINE -> redirect.decline(DECLINE_REASON);
            case NONE -> {}
        }
    }

    @Override
    public void onOpen(Connection opening) {
        opened = true;
        if (opening == joining) {
            switches++;
            connection = opening;
            joining = null;
            if (endingDuringJoin != null) {
                left.add(endingDuringJoin);
                endingDuringJoin = null;
            }
        }
    }

    @Override
    public void onMessage(Connection from, Message message) {
        caller = from;
        deliver(message.channel(), message.length());
    }

    @Override
    public void onClose(Connection closed, CloseReason reason) {
        Ending told = new Ending(
                reason.cause().name(), reason.text(), reason.unconfirmedData(), reason.code(), reason.retry().name());
        if (closed == joining) {
            failedJoins.add(told);
            joining = null;
            ending = endingDuringJoin;
        } else if (closed != connection) {
            left.add(told);
        } else if (joining != null) {
            endingDuringJoin = told;
        } else {
            ending = told;
        }
    }
}
