package io.tickwire.internal.nativewire;

import io.tickwire.CloseReason;
import io.tickwire.Limits;
import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.connection.Dialing;
import io.tickwire.internal.connection.PathSearch;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.connection.SessionTerms;
import io.tickwire.internal.handle.ConnectionHandle;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.jfr.JfrEvents;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.DatagramSizes;
import io.tickwire.internal.nativewire.datagram.Envelope;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.nativewire.handshake.Agreement;
import io.tickwire.internal.nativewire.handshake.Terms;
import io.tickwire.internal.nativewire.repair.ParityWriter;
import io.tickwire.internal.nativewire.repair.RepairPolicy;
import io.tickwire.internal.nativewire.repair.Repeats;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.security.cipher.Protection;
import io.tickwire.internal.send.Framing;
import io.tickwire.internal.service.SystemChannels;
import io.tickwire.internal.support.Count;
import io.tickwire.internal.support.Time;
import org.jspecify.annotations.Nullable;

/** A connection on the native wire. It wires its mechanisms together and runs their timers. */
final class NativeSession extends Session implements DatagramWriter.Output, PathSearch.Client {

    private static final int SHUTDOWN_COPIES = 3;
    private static final long PROBE_RECHECK_NS = 4 * Time.MILLISECOND_NS;
    private static final long PARKED_RETRY_NS = 200 * Time.MILLISECOND_NS;
    private static final long UPKEEP_PERIOD_NS = 500 * Time.MILLISECOND_NS;

    private final Envelope envelope;
    private final int maxMessageBytes;
    private final DatagramSizes sizes;
    private final boolean server;
    private final long peerIdleTimeoutNs;

    private final DataReader incoming;
    private final AckRides rides;
    private final Feedback feedback;
    private final CreditRequests requests;
    private final ParityWriter parity;
    private final Pings pings;
    private final SilenceWatch silence;
    private final PathValidator validator;
    private final CloseHandshake close;
    private final UnreadReports unread;
    private final RedirectFrames redirectFrames;
    private final LossRecovery recovery;
    private final FrameReader reader;
    private final DatagramWriter writer;
    /** Only a client has one. */
    private @Nullable PathSearch search;

    /** The datagram size that new messages are cut for. */
    private int framedBytes;

    private long upkeepDueNs;
    private long upkeepCounter;
    private long parkedDueNs = Time.NEVER;

    static NativeSession create(
            SessionContext context,
            DatagramBuilder builder,
            ConnectionHandle handle,
            Agreement agreement,
            boolean server,
            long nowNs) {
        Terms own = Terms.of(context.settings);
        Framing framing = NativeWire.framing(
                DatagramSizes.of(agreement).windowUnitBytes(),
                agreement.protection().tagBytes(),
                Math.min(own.maxMessageBytes(), agreement.peerTerms().maxMessageBytes()));
        long first = context.settings.get(SessionContext.FIRST_SEQUENCE);
        int peerWindowBlocks = FirstWindows.windowBlocks(agreement.peerTerms(), framing);
        SessionTerms terms = new SessionTerms(
                agreement.localId(), framing, first, first + FirstWindows.creditBlocks(agreement, peerWindowBlocks));
        return new NativeSession(context, builder, handle, agreement, terms, peerWindowBlocks, server, nowNs);
    }

    private NativeSession(
            SessionContext context,
            DatagramBuilder builder,
            ConnectionHandle handle,
            Agreement agreement,
            SessionTerms terms,
            int peerWindowBlocks,
            boolean server,
            long nowNs) {
        super(
                context,
                handle,
                terms,
                DatagramSizes.of(agreement).newPath(agreement.route(), true, agreement.rttNs(), context.uplink, nowNs),
                nowNs);
        this.server = server;
        Capabilities agreed = agreement.capabilities();
        path.ownLoss.assume(stats.lossRate()); // A redirect brings one along.
        maxMessageBytes = terms.framing().maxMessageBytes();

        sizes = DatagramSizes.of(agreement);
        long first = terms.firstSequence();
        // The server waits a little longer, so that one ping and its ACK keep both ends alive.
        long quietNs = Math.min(context.keepAliveNs, agreement.peerTerms().idleTimeoutNs() / 3);
        envelope = new Envelope(
                agreement.protection(),
                agreement.remoteId(),
                sizes.maxBytes(),
                context.settings.get(Protection.MAX_FORGERIES),
                first);
        int windowBlocks = FirstWindows.windowBlocks(Terms.of(context.settings), terms.framing());
        incoming = new DataReader(
                handle.channels(),
                handle.events(),
                context.queues.budget,
                terms.framing(),
                framingFor(sizes.maxBytes()).blockBytes(),
                windowBlocks,
                FirstWindows.creditBlocks(agreement, windowBlocks),
                first,
                stats.counters,
                this::answerUnserved);
        rides = new AckRides(agreed.has(Capabilities.ACK_WITH_TICK));
        feedback = new Feedback(
                incoming.window, rides, stats, context.clock, agreed.has(Capabilities.ARRIVAL_TIME), first);
        pings = new Pings(server ? quietNs + quietNs / 8 : quietNs, nowNs);
        requests = new CreditRequests(outgoing, agreed.has(Capabilities.CREDIT_REQUESTS));
        silence = new SilenceWatch(pings, !server, nowNs);
        validator = new PathValidator(context.random);
        close = new CloseHandshake(agreed);
        unread = new UnreadReports(agreed.has(Capabilities.UNREAD_FRAME));
        redirectFrames = new RedirectFrames(redirects);
        peerIdleTimeoutNs = agreement.peerTerms().idleTimeoutNs();
        RepairPolicy repair = new RepairPolicy(
                sizes.followsPath() && agreed.has(Capabilities.PARITY),
                context.settings.get(Limits.REPEAT_BYTES_PER_SECOND));
        parity = new ParityWriter(repair, outgoing, context.queues.budget, stats);
        Repeats repeats =
                new Repeats(sendWindow, rides.own, stats, repair, parity, agreed.has(Capabilities.REPEAT_FRAME));
        DataWriter data = new DataWriter(
                handle.channels(), outgoing, sendWindow, repair, repeats, parity, receipts, stats, peerWindowBlocks);
        // The order in a datagram.
        FrameSource[] sources = {
            feedback, validator, incoming.credit, requests, redirectFrames, parity, data, repeats, pings, unread
        };
        recovery = new LossRecovery(sources, sendWindow, stats, first);
        reader = new FrameReader(
                incoming,
                feedback,
                recovery,
                sendWindow,
                outgoing,
                validator,
                close,
                unread,
                redirectFrames,
                stats.counters,
                sizes.maxBytes(),
                () -> new ParityReader(incoming, envelope.replay, context.queues.budget, builder.sum, stats));
        writer = new DatagramWriter(builder, sources, data, pings, recovery, this, sizes, envelope.tagBytes);
    }

    private Framing framingFor(int datagramBytes) {
        return NativeWire.framing(datagramBytes, envelope.tagBytes, maxMessageBytes);
    }

    @Override
    protected Framing openingFraming() {
        framedBytes = sizes.provenBytes();
        return framingFor(framedBytes);
    }

    /** Has new messages cut for the path's size. On a path below the base size they travel in pieces. */
    private void reframe() {
        int datagramBytes = Math.max(PathMtu.BASE_BYTES, sizes.inUse(path.mtu));
        if (datagramBytes != framedBytes) {
            framedBytes = datagramBytes;
            Framing framing = framingFor(datagramBytes);
            outgoing.resize(framing);
            handle.sends().resize(framing);
        }
    }

    @Override
    protected void onAttention() {
        if (!isEnded()) {
            incoming.channels.onRead();
            redirectFrames.collect();
            incoming.credit.renewAll(context.clock.nowNs());
        }
        super.onAttention();
    }

    @Override
    protected void receive(Datagram datagram, long nowNs) {
        long counter = envelope.counterOf(datagram);
        boolean newest = counter > envelope.replay.largest();
        int end = datagram.length() - envelope.tagBytes;
        Count fault = envelope.open(datagram, counter, handle.tap());
        if (fault != null) {
            onDropped(fault, nowNs);
        } else if (isEnded()) {
            onAfterEnd(datagram, end, newest, nowNs);
        } else {
            onAuthentic(datagram, end, counter, newest, nowNs);
        }
    }

    private void onAfterEnd(Datagram datagram, int end, boolean newest, long nowNs) {
        boolean awaited = close.awaitsConfirmation();
        close.onLateDatagram(datagram.buffer, end);
        if (awaited && close.isPeerGone()) {
            context.scheduler.runSoon(this);
            return;
        }
        stats.count(Count.DROPPED_AFTER_END);
        if (!close.isPeerGone() && nowNs >= close.dueNs()) {
            boolean moved = server && newest && !path.route.remote.equals(datagram.route.remote);
            sendClose(moved && close.earnsAnswer(datagram.length()) ? datagram.route : path.route, nowNs);
        }
    }

    private void onDropped(Count fault, long nowNs) {
        stats.count(fault);
        if (envelope.hasTooManyForgeries() && !isEnded()) {
            end(
                    CloseReason.Cause.TOO_MANY_FORGERIES,
                    "over " + envelope.maxForgeries + " datagrams failed authentication",
                    nowNs);
            context.scheduler.runSoon(this);
        }
    }

    private void onAuthentic(Datagram datagram, int end, long counter, boolean newest, long nowNs) {
        feedback.onSilenceEnded(nowNs - heardNs);
        onHeard(datagram.length(), nowNs);
        stats.setInboundLossRate(envelope.loss.rate());
        if (envelope.loss.comesInRuns()) {
            path.ownLoss.expectRuns();
        }
        pings.onHeard(nowNs);
        reader.read(path, datagram, end, counter, nowNs);
        silence.onHeard(feedback.answeredNs(), recovery.awaitedSinceNs(), nowNs);
        if (reader.hadData()) {
            silence.onData(nowNs);
        }
        path.peerAckDelayNs = rides.peerDelayNs();
        path.publish(stats);
        if (validator.takeProof()) {
            onPeerMoved(datagram.route, nowNs);
        } else if (!server && validator.takeNewsOfMove()) {
            replacePath(path.route, nowNs);
        }
        String peerReason = close.peerReason();
        if (peerReason != null) {
            onPeerFinal(close.peerFinalFlags(), nowNs);
            CloseReason kick = close.peerKick();
            if (kick != null) {
                end(kick, nowNs);
            }
            onPeerClose(peerReason, close.isPeerGone(), nowNs);
        }
        if (server && newest && !isEnded()) {
            follow(datagram.route, nowNs);
        }
        context.scheduler.runSoon(this);
    }

    /** A server answers from the address that its client last reached, and challenges a client at a new one. */
    private void follow(Route newest, long nowNs) {
        if (path.route.remote.equals(newest.remote)) {
            if (!path.route.leavesLike(newest)) {
                path.route.set(newest);
            }
        } else if (validator.shouldChallenge(newest, path, nowNs)) {
            validator.writeChallenge(writer.begin(path));
            writer.finish(newest, nowNs);
        }
    }

    private void onPeerMoved(Route to, long nowNs) {
        if (path.route.sharesPathWith(to)) {
            path.route.set(to);
            recovery.onMoved(path, nowNs);
        } else {
            replacePath(to.copy(), nowNs);
        }
        handle.setRemoteAddress(to.remote.toSocketAddress());
        pings.probe(false);
        stats.count(Count.MIGRATIONS);
        JfrEvents.onMoved(handle);
    }

    /** A gateway that forwards without a tunnel says that this path goes on over TCP. */
    void onStreamNotice(Route from, long nowNs) {
        if (server && !isEnded() && path.route.carriage == Carriage.UDP && path.route.remote.equals(from.remote)) {
            path.route.carriage = Carriage.WEBSOCKET;
            replacePath(path.route, nowNs);
            context.scheduler.runSoon(this);
        }
    }

    void searchPathsWith(Dialing dialing) {
        search = new PathSearch(dialing, this);
    }

    @Override
    public void probe(Route route, long nowNs) {
        feedback.writeLightAck(writer.begin(path));
        writer.finish(route, nowNs);
    }

    @Override
    public void moveTo(Route route, long nowNs) {
        boolean samePath = path.route.sharesPathWith(route);
        path.route.set(route);
        if (samePath) {
            recovery.onMoved(path, nowNs);
        } else {
            replacePath(path.route, nowNs);
        }
        pings.probe(false);
    }

    /** The old round trip is only a first guess, which the first sample replaces. */
    private void replacePath(Route route, long nowNs) {
        recovery.onMoved(path, nowNs);
        path = sizes.newPath(route, false, path.rtt.smoothedNs(), context.uplink, nowNs);
        path.distrustReports();
        reframe();
    }

    /** An empty control message tells the peer that nobody here takes transfers. It is never answered itself. */
    private void answerUnserved() {
        handle.sends().offerEmptyIfIdle(handle.channels().indexOf(SystemChannels.CONTROL));
    }

    @Override
    protected int transmit(long nowNs, int budget, boolean bulkAllowed) {
        if (nowNs >= upkeepDueNs) {
            upkeep(nowNs);
            if (isEnded()) {
                return 0;
            }
        }
        if (nowNs >= recovery.lossDueNs()) {
            recovery.decide(path, nowNs);
        }
        // While datagrams wait unread, the ACK may be among them, and probes would only add to the overload.
        if (context.readUpToNs >= silenceDueNs()) {
            silence.onOverdue(path, nowNs);
        }
        if (search != null) {
            search.update(recovery.awaitedSinceNs(), path.answerTimeoutNs(), context.readUpToNs, nowNs);
        }
        if (context.readUpToNs >= recovery.probeDueNs(path) && !writer.isRefused(nowNs)) {
            probeTail();
        }
        reframe();
        pings.checkKeepAlive(nowNs);
        parkedDueNs = sendWindow.retryParked(nowNs + PARKED_RETRY_NS, nowNs);
        feedback.holdLastBlock(hasBacklogArrived() && !isSettled());
        int sent = writer.sendBurst(path, budget, bulkAllowed, nowNs);
        path.peerAckDelayNs = rides.peerDelayNs();
        if (writer.isUrgentReady()) {
            context.scheduler.runForGame(this);
        }
        if (writer.isBulkReady()) {
            context.scheduler.runForBulk(this, writer.isTransferReady(), nowNs);
        }
        CloseReason closing = closingReason();
        if (closing != null && close.peerReason() != null && isSettled() && sendWindow.size() == 0) {
            end(closing, nowNs);
        } else if (closing != null && nowNs >= closeDueNs()) {
            close.setReason(closing);
            sendClose(path.route, nowNs);
        }
        return sent;
    }

    /** The peer leaves once it has the close and its own data is acknowledged, so no answer may be due by then. */
    private long closeDueNs() {
        boolean said = (isSettled() || feedback.isHoldingBlock()) && !redirectFrames.isTicketInFlight();
        return close.peerReason() == null && said ? close.dueNs() : Time.NEVER;
    }

    private long silenceDueNs() {
        return silence.dueNs(recovery.awaitedSinceNs(), path.answerTimeoutNs());
    }

    /** Probes take turns to resend what holds up delivery and to ping, which gets through where data may not. */
    private void probeTail() {
        stats.count(Count.TAIL_PROBES);
        Block oldest = sendWindow.unacknowledged(sendWindow.first());
        boolean withData = path.onProbeSent() % 2 == 1;
        if (oldest != null && withData) {
            sendWindow.requestResend(oldest);
        }
        pings.probe(withData);
    }

    private void upkeep(long nowNs) {
        upkeepDueNs = nowNs + UPKEEP_PERIOD_NS;
        outgoing.sweep(nowNs);
        requests.review(nowNs);
        unread.report(incoming.channels.checkUnreadNs(handle.channels().gameChannels(), nowNs));
        parity.forget(nowNs - UPKEEP_PERIOD_NS);
        if (envelope.replay.largest() == upkeepCounter) {
            reader.forgetParity();
        }
        upkeepCounter = envelope.replay.largest();
        if (!sizes.followsPath() && path.mtu.isBlackHole(context.idleTimeoutNs)) {
            end(
                    CloseReason.Cause.STALLED,
                    "MTU black hole: datagrams above " + path.mtu.datagramBytes() + " bytes do not arrive",
                    nowNs);
        } else {
            endIfStalled(
                    sendWindow.size() > 0 ? sendWindow.progressNs() : Time.NEVER,
                    incoming.channels.checkStuckNs(nowNs),
                    nowNs);
        }
    }

    @Override
    protected long transmitDueNs(long nowNs) {
        long probeDueNs = Math.min(recovery.probeDueNs(path), silenceDueNs());
        if (search != null) {
            probeDueNs = Math.min(probeDueNs, search.dueNs(recovery.awaitedSinceNs(), path.answerTimeoutNs()));
        }
        long dueNs = writer.dueNs(
                Math.min(path.mtu.probeDueNs(), probeDueNs > nowNs ? probeDueNs : nowNs + PROBE_RECHECK_NS), nowNs);
        dueNs = Math.min(dueNs, Math.min(pings.keepAliveDueNs(), Math.min(recovery.lossDueNs(), parkedDueNs)));
        boolean holdsMemory = incoming.channels.holdsFragments() || parity.holdsMemory() || reader.holdsParity();
        boolean awaitsCredit = sendWindow.size() == 0 && !outgoing.isEmpty();
        dueNs = Math.min(dueNs, holdsMemory || awaitsCredit ? upkeepDueNs : Time.NEVER);
        return Math.min(dueNs, closeDueNs());
    }

    private void sendClose(Route to, long nowNs) {
        DatagramBuilder out = writer.begin(path);
        feedback.writeFinal(out, nowNs);
        redirectFrames.writeMoved(out);
        if (isEnded()) {
            close.writeGone(out, finalFlags, sendWindow.next(), nowNs);
        } else {
            close.writeDrained(out, nowNs);
        }
        writer.finish(to, nowNs);
    }

    @Override
    public boolean send(Route to, int headerFlags, int framesEnd, long counter) {
        int flags = headerFlags | (feedback.hasTurnedAway() ? SessionHeader.NO_ROOM : 0);
        return send(to, envelope.seal(context.sendBuffer, flags, framesEnd, counter, to, handle.tap()));
    }

    @Override
    public boolean mustBulkYield() {
        return context.scheduler.mustBulkYield();
    }

    @Override
    protected boolean isMissingData() {
        return incoming.isMissingData();
    }

    @Override
    protected boolean onEnd(CloseReason reason, long nowNs) {
        feedback.holdLastBlock(false);
        recovery.end();
        if (search != null) {
            search.stop();
        }
        parity.forget(Time.NEVER);
        reader.forgetParity();
        incoming.channels.end();
        boolean peerListens = !close.isPeerGone() && reason.cause() != CloseReason.Cause.RESET;
        if (peerListens || close.owesConfirmation()) {
            close.setReason(reason);
            sendClose(path.route, nowNs);
        }
        if (peerListens && reason.cause() != CloseReason.Cause.TIMED_OUT) {
            close.startRepeats(path.answerTimeoutNs(), nowNs);
        }
        return peerListens;
    }

    /** The reason is of use to the peer until it would time out. Our own timeout bounds what a peer can ask for. */
    @Override
    protected long linger(long endedNs, long nowNs) {
        long usefulNs = close.awaitsConfirmation() ? Math.min(peerIdleTimeoutNs, context.idleTimeoutNs) : 0;
        if (close.takeRepeat(nowNs)) {
            path.route.socket().disconnect(); // The route may be why the close went unanswered.
            sendClose(path.route, nowNs);
        }
        return close.isPeerGone() ? 0 : Math.min(close.repeatNs(), endedNs + Math.max(LINGER_NS, usefulNs));
    }

    /** There is no time left for repeats, so a server sends copies. */
    @Override
    protected void onShutdown(long nowNs) {
        for (int i = 0; server && i < SHUTDOWN_COPIES && close.repeatNs() != Time.NEVER; i++) {
            sendClose(path.route, nowNs);
        }
    }

    @Override
    protected void probePeer(long nowNs) {
        pings.probe(false);
    }

    @Override
    protected long peerIdleTimeoutNs() {
        return peerIdleTimeoutNs;
    }

    @Override
    protected long nextInbound() {
        return incoming.window.cumulative();
    }

    @Override
    protected long peerUnreadNs() {
        return unread.peerUnreadNs();
    }

    @Override
    protected void onClockStopped(long nowNs) {
        feedback.onClockStopped(nowNs);
        pings.probe(false);
        context.scheduler.runSoon(this);
    }
}
