package io.tickwire.internal.unconnected;

import io.tickwire.internal.host.Address;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.reliability.RttEstimator;
import io.tickwire.internal.support.IntrusiveList;
import io.tickwire.internal.support.LongRing;
import io.tickwire.internal.support.TimerHeap;
import io.tickwire.internal.support.TokenBucket;

/** What is known of one address. The agent owns it, apart from the credit. */
final class AddressState extends TimerHeap.Timer {
    /** Fixed while the peer is in use, so the polling thread may read it. */
    final Address address = new Address();

    final Route route = new Route();
    final AmplificationLimit credit = new AmplificationLimit();
    final IntrusiveList.Node<AddressState> node = new IntrusiveList.Node<>(this);
    final ReplyLoopGuard loopGuard = new ReplyLoopGuard();
    long key;
    long activeNs;
    boolean isOnMainSocket;

    /** Its unfinished messages, oldest first. */
    final IntrusiveList<InboundMessage> partials = new IntrusiveList<>();

    /** The blocks of its unfinished and unpolled messages. */
    int inboundBlocks;

    /** Its messages that await the handler. They refer to this object, so it cannot be reused meanwhile. */
    int unpolled;

    /** The peer can resend its reply only if our padding earns it the credit. We may send this many bytes of it. */
    long paddingBytes;

    long paddingUntilNs;

    /** Our messages for it that wait for room in the window, or for an id. */
    final IntrusiveList<OutboundMessage> waiting = new IntrusiveList<>();

    /** Our messages with something to send. */
    final IntrusiveList<OutboundMessage> ready = new IntrusiveList<>();

    /** Our messages that await an answer, in the order of their requests for confirmation. */
    final IntrusiveList<OutboundMessage> asked = new IntrusiveList<>();

    final TokenBucket pace = new TokenBucket();
    int chunksInFlight;

    /** How many of our unfinished messages the application started itself. */
    int ownMessages;

    /** The ids that the peer has reported as unused. {@link MessageIds} keeps this field and the next four. */
    final LongRing probedIds = new LongRing(0);

    int unansweredProbes;
    long probedNs;
    int lastId;
    long nextTick;

    final RttEstimator rtt = new RttEstimator(0);
    long answeredNs;

    void reset(long key, Route route, int firstId) {
        this.key = key;
        this.route.set(route);
        address.set(route.remote);
        lastId = firstId;
        probedIds.removeBelow(probedIds.end());
        unansweredProbes = 0;
        nextTick = 0;
        loopGuard.reset();
        credit.clear();
        paddingBytes = 0;
        rtt.reset();
        answeredNs = 0;
    }

    boolean canBeForgotten() {
        return ownMessages == 0 && unpolled == 0;
    }
}
