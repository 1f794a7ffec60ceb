import io.tickwire.Channel;
import io.tickwire.CloseReason;
import io.tickwire.Connection;
import io.tickwire.Endpoint;
import io.tickwire.Handler;
import io.tickwire.Limits;
import io.tickwire.Message;
import io.tickwire.SendResult;
import io.tickwire.Ticket;
import io.tickwire.sim.SimHost;

final class JavaPlayer extends Player implements Handler {
    private final Endpoint endpoint;
    private final Connection connection;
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
    void close(String reason) {
        connection.close(reason);
    }

    @Override
    void quit() {
        gone = true;
        endpoint.close();
    }

    @Override
    long serverTimeNs() {
        return endpoint.nanoTime() + connection.stats().clockOffsetNs();
    }

    @Override
    public void onOpen(Connection opening) {
        opened = true;
    }

    @Override
    public void onMessage(Connection from, Message message) {
        deliver(message.channel(), message.length());
    }

    @Override
    public void onClose(Connection closed, CloseReason reason) {
        ending = new Ending(reason.cause().name(), reason.text(), reason.unconfirmedData(), reason.code());
    }
}
