package io.tickwire.internal.udt;

import io.tickwire.CloseReason;
import io.tickwire.codec.udt.UdtHeader;
import io.tickwire.codec.udt.UdtShutdown;
import io.tickwire.internal.capture.Tap;
import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.congestion.LowDelayControl;
import io.tickwire.internal.congestion.UdtControl;
import io.tickwire.internal.congestion.UplinkWitness;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.connection.SessionTerms;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import io.tickwire.udt.Udt;
import org.agrona.DirectBuffer;

/**
 * A connection on the UDT wire. It sorts packets, keeps the connection alive, and leaves the data to its two halves.
 */
final class UdtSession extends Session {
    /** libudt resends a lost last packet only after 300 ms of silence, which closer keep-alives would never give it. */
    private static final long MIN_KEEP_ALIVE_NS = Time.SECOND_NS;

    private final UdtTerms terms;
    private final UdtReceiver receiver;
    private final UdtFeedback feedback;
    private final UdtSender sender;
    private final long keepAliveNs;
    private long keepAliveDueNs;
    private long shutdownDueNs;

    private boolean endedWhole;

    /** Whether the peer is known to be connected. Any packet ahead of our acceptance would wedge a libudt client. */
    private boolean maySend;

    UdtSession(SessionContext context, ConnectionHandle handle, UdtTerms terms, boolean server, long nowNs) {

        super(
                context,
                handle,
                new SessionTerms(
                        terms.localId(), terms.framing(context.settings), terms.firstSequence(), Long.MAX_VALUE),
                newPath(context, terms, nowNs),
                nowNs);
        this.terms = terms;
        UdtLink link = new UdtLink(terms, path, stats, context.sendBuffer, this::sendPacket);
        receiver = new UdtReceiver(link, handle.events(), context.queues.budget.newReceiveAccount(), context.settings);
        feedback = new UdtFeedback(link, receiver);
        sender = new UdtSender(link, sendWindow, outgoing, receipts, nowNs);
        keepAliveNs = Math.max(MIN_KEEP_ALIVE_NS, context.keepAliveNs);
        maySend = !server;
        keepAliveDueNs = server ? nowNs + keepAliveNs : nowNs; // A client's first keep-alive lets the server speak.
    }

    private static NetworkPath newPath(SessionContext context, UdtTerms terms, long nowNs) {
        RttEstimator rtt = new RttEstimator(terms.rttNs());
        UplinkWitness witness = new UplinkWitness(context.uplink, nowNs);
        CongestionControl congestion = context.settings.get(Udt.CONGESTION) == Udt.Congestion.UDT
                ? new UdtControl(terms.mssBytes(), terms.peerWindowPackets(), rtt, context.random)
                : new LowDelayControl(terms.mssBytes(), rtt.smoothedNs(), witness, nowNs);
        return new NetworkPath(
                terms.route(), terms.mssBytes(), PathMtu.fixed(terms.mssBytes()), rtt, congestion, witness);
    }

    boolean isFrom(Datagram datagram) {
        return terms.route().remote.equals(datagram.route.remote);
    }

    @Override
    protected void receive(Datagram datagram, long nowNs) {
        Tap tap = handle.tap();
        if (tap != null) {
            tap.onReceived(datagram);
        }
        if (!maySend) {
            maySend = true;
            feedback.requestAck(nowNs); // Its ACK2 is the first that a server learns of the round trip.
        }
        if (isEnded()) {
            stats.count(Count.DROPPED_AFTER_END);
            boolean shutdown =
                    UdtHeader.isControl(datagram.buffer) && UdtHeader.type(datagram.buffer) == UdtHeader.SHUTDOWN;
            if (!shutdown && nowNs >= shutdownDueNs) {
                sendShutdown(nowNs);
            }
            return;
        }
        if (UdtHeader.isControl(datagram.buffer) ? onControl(datagram, nowNs) : onData(datagram, nowNs)) {
            onHeard(datagram.length(), nowNs);
        } else {
            stats.count(Count.DROPPED_MALFORMED);
        }
        context.scheduler.runSoon(this);
    }

    private boolean onData(Datagram datagram, long nowNs) {
        int payloadBytes = datagram.length() - UdtHeader.BYTES;
        if (payloadBytes == 0 || payloadBytes > terms.payloadBytes()) {
            return false;
        }
        long sequence = UdtHeader.sequence(datagram.buffer, receiver.window.next());
        if (hasBacklogArrived() && sequence >= receiver.window.next()) {
            // UDT cannot ask a peer to stop. Data that is not acknowledged shows as unconfirmed there, which is true.
            stats.count(Count.DROPPED_AFTER_END);
            return true;
        }
        receiver.onData(datagram, sequence, nowNs);
        if (receiver.isOverrun()) {
            end(CloseReason.Cause.INCOMPATIBLE, "the peer sent a message above " + receiver.describeLimit(), nowNs);
        } else {
            feedback.onData(datagram, sequence, nowNs);
        }
        return true;
    }

    private boolean onControl(Datagram datagram, long nowNs) {
        DirectBuffer packet = datagram.buffer;
        switch (UdtHeader.type(packet)) {
            case UdtHeader.ACK -> {
                boolean valid = sender.onAck(datagram, nowNs);
                path.publish(stats);
                return valid;
            }
            case UdtHeader.NAK -> {
                return sender.onNak(packet, datagram.length(), nowNs);
            }
            case UdtHeader.DROP -> {
                feedback.requestAck(nowNs);
                return receiver.onDrop(packet, datagram.length(), nowNs);
            }
            case UdtHeader.ACK2 -> {
                feedback.onAck2(packet, datagram.arrivalNs);
                path.publish(stats);
            }
            case UdtHeader.SHUTDOWN -> {
                shutdownDueNs = Time.NEVER;
                if (UdtShutdown.isMarked(packet, datagram.length())) {
                    receiver.window.onFinal(UdtShutdown.nextSequence(packet, receiver.window.next()));
                    onPeerFinal(UdtShutdown.flags(packet), nowNs);
                }
                end(CloseReason.Cause.CLOSED_BY_PEER, "", nowNs);
            }
            case UdtHeader.PEER_ERROR -> end(CloseReason.Cause.CLOSED_BY_PEER, "it cannot store the data", nowNs);
            default -> {} // Keep-alives and the rest only show that the peer is there.
        }
        return true;
    }

    @Override
    protected int transmit(long nowNs, int budget, boolean bulkAllowed) {
        int sent = 0;
        if (maySend) {
            sent = sender.send(budget, nowNs);
            if (sender.isReady()) {
                context.scheduler.runForGame(this);
            }
            feedback.sendDue(heardNs, nowNs);
            if (nowNs >= keepAliveDueNs) {
                sendBare(UdtHeader.KEEP_ALIVE);
                keepAliveDueNs = nowNs + keepAliveNs;
            }
        }
        CloseReason closing = closingReason();
        if (closing != null && isSettled()) {
            end(closing.cause(), closing.text(), nowNs);
        } else {
            endIfStalled(sender.waitingSinceNs(), receiver.checkStuckNs(nowNs), nowNs);
        }
        return sent;
    }

    @Override
    protected long transmitDueNs(long nowNs) {
        if (!maySend) {
            return Time.NEVER;
        }
        long dueNs = Math.min(sender.dueNs(), feedback.dueNs(heardNs));
        return Math.min(dueNs, keepAliveDueNs);
    }

    @Override
    protected boolean onEnd(CloseReason reason, long nowNs) {
        endedWhole = finalFlags == 0 && !reason.unconfirmedData();
        boolean peerListens = shutdownDueNs != Time.NEVER;
        if (peerListens && maySend) {
            feedback.sendPendingAck(nowNs);
            sendShutdown(nowNs);
        }
        receiver.discardWaiting();
        return peerListens;
    }

    /** A keep-alive gets no answer, but an ACK does. */
    @Override
    protected void probePeer(long nowNs) {
        feedback.requestAck(nowNs);
    }

    @Override
    protected boolean isMissingData() {
        return receiver.isMissingData();
    }

    private void sendShutdown(long nowNs) {
        shutdownDueNs = nowNs + Math.max(UdtControl.SYN_NS, path.rtt.smoothedNs());
        if (endedWhole) {
            sendBare(UdtHeader.SHUTDOWN);
        } else {
            sendToPeer(UdtShutdown.write(context.sendBuffer, terms.peerId(), finalFlags, sendWindow.next()));
        }
    }

    private void sendBare(int type) {
        sendToPeer(UdtHeader.writeBare(context.sendBuffer, type, 0, terms.peerId()));
    }

    private boolean sendPacket(int bytes, long nowNs) {
        keepAliveDueNs = nowNs + keepAliveNs;
        return sendToPeer(bytes);
    }

    private boolean sendToPeer(int bytes) {
        Tap tap = handle.tap();
        if (tap != null) {
            tap.onSending(terms.route(), context.sendBuffer, bytes);
        }
        return send(terms.route(), bytes);
    }

    @Override
    protected long nextInbound() {
        return receiver.window.cumulative();
    }
}
