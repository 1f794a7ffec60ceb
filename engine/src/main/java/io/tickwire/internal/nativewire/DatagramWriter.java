package io.tickwire.internal.nativewire;

import static java.util.Objects.requireNonNull;

import io.tickwire.codec.session.Frames;
import io.tickwire.codec.session.SessionHeader;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.memory.Block;
import io.tickwire.internal.nativewire.datagram.DatagramBuilder;
import io.tickwire.internal.nativewire.datagram.DatagramSizes;
import io.tickwire.internal.nativewire.datagram.FrameSource;
import io.tickwire.internal.nativewire.datagram.SentDatagrams;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.support.Time;

/** Fills a session's datagrams from its frame sources, as fast as the path allows. Only data is ever held back. */
final class DatagramWriter {
    private static final long MIN_SEND_RETRY_NS = Time.MILLISECOND_NS;
    private static final long MAX_SEND_RETRY_NS = 64 * Time.MILLISECOND_NS;

    /** Seals and sends datagrams. */
    interface Output {
        /** Adds the header and the tag to the frames in the builder's buffer, and tells whether the host took them. */
        boolean send(Route to, int headerFlags, int framesEnd, long counter);

        /** Tells a sender of bulk data to stop, because game messages wait. */
        boolean mustBulkYield();
    }

    private final DatagramBuilder out;
    private final FrameSource[] sources;
    private final DataWriter data;
    private final Pings pings;
    private final LossRecovery recovery;
    private final Output output;
    private final DatagramSizes sizes;
    private final int tagBytes;
    /** After the host refused a datagram, nothing is tried until then. */
    private long retryNs;

    private long retryDelayNs = MIN_SEND_RETRY_NS;
    private long dataDueNs = Time.NEVER;
    private boolean urgentReady;
    private boolean bulkReady;
    private boolean transferReady;

    /** Makes a writer. {@code data} and {@code pings} are among the sources. */
    DatagramWriter(
            DatagramBuilder out,
            FrameSource[] sources,
            DataWriter data,
            Pings pings,
            LossRecovery recovery,
            Output output,
            DatagramSizes sizes,
            int tagBytes) {
        this.sizes = sizes;
        this.out = out;
        this.sources = sources;
        this.data = data;
        this.pings = pings;
        this.recovery = recovery;
        this.output = output;
        this.tagBytes = tagBytes;
    }

    /** Sends up to {@code budget} datagrams, and returns their number. With no budget, one without data may go. */
    int sendBurst(NetworkPath path, int budget, boolean bulkAllowed, long nowNs) {
        if (data.isIdle() && !path.pacer.hasBacklog() && dueNs(path.mtu.probeDueNs(), nowNs) > nowNs) {
            urgentReady = false;
            return 0;
        }
        path.pacer.beginBurst(nowNs);
        if (budget > 0 && path.probes.wantsLeader() && !isRefused(nowNs)) {
            leadPair(path, nowNs);
        }
        int count = 0;
        while ((count < Math.max(1, budget) || path.pacer.isPairOpen())
                && !isRefused(nowNs)
                && sendOne(path, budget > 0, bulkAllowed, nowNs)) {
            count++;
            if (bulkAllowed && output.mustBulkYield()) {
                break;
            }
        }
        if (nowNs >= path.mtu.probeDueNs() && !isRefused(nowNs)) {
            probeSize(path, nowNs);
        }
        planNextBurst(path, nowNs);
        return count;
    }

    /** Only the second datagram of a pair has to be large, so a ping can be the first. */
    private void leadPair(NetworkPath path, long nowNs) {
        Block next = data.next(false, path, nowNs);
        if (next != null && 2 * next.length > path.ipBytes && path.pacer.allows(recovery.bytesInFlight(), true)) {
            Pings.writeOne(begin(path));
            send(path.route, nowNs);
            path.pacer.openPair();
        }
    }

    /** Pings pad the probe. The small one behind it draws the ACK that shows a loss. */
    private void probeSize(NetworkPath path, long nowNs) {
        int end = path.mtu.takeProbe() - tagBytes;
        out.begin(path, recovery.sent, end);
        out.buffer.setMemory(out.position, end - out.position, (byte) Frames.PING);
        out.addEliciting(end);
        out.sentFlags |= SentDatagrams.MTU_PROBE;
        send(path.route, nowNs);
        pings.probe(false);
    }

    private void planNextBurst(NetworkPath path, long nowNs) {
        Block waiting = data.next(true, path, nowNs);
        Block game = waiting == null ? null : data.next(false, path, nowNs);
        boolean urgent = waiting == null || game != null;
        boolean allowed = path.pacer.endBurst(
                waiting == null ? 0 : data.blocksLeft(game == null ? waiting : game),
                recovery.bytesInFlight(),
                urgent,
                nowNs);
        boolean ready = waiting != null && allowed && !isRefused(nowNs);
        urgentReady = ready && urgent;
        bulkReady = ready && (!urgent || data.isBulk(requireNonNull(waiting)));
        transferReady = bulkReady && data.isTransfer(requireNonNull(waiting));
        dataDueNs = ready ? Time.NEVER : waiting == null ? data.repairDueNs() : nowNs;
        if (allowed && dataDueNs <= nowNs && !isRefused(nowNs)) { // Repair waits for the uplink too.
            urgentReady = true;
            dataDueNs = Time.NEVER;
        }
        if (!allowed) {
            dataDueNs = Math.max(dataDueNs, path.pacer.allowsAtNs(recovery.bytesInFlight(), urgent));
        }
    }

    private boolean sendOne(NetworkPath path, boolean dataAllowed, boolean bulkAllowed, long nowNs) {
        begin(path);
        boolean probing = pings.isProbeDue(); // A probe passes a full window, or nothing would ever open it again.
        out.bulkAllowed = probing || (dataAllowed && bulkAllowed && path.pacer.allows(recovery.bytesInFlight(), false));
        out.dataAllowed = probing
                ? pings.probeHasData()
                : out.bulkAllowed || (dataAllowed && path.pacer.allows(recovery.bytesInFlight(), true));
        for (out.source = 0; out.source < sources.length; out.source++) {
            sources[out.source].write(out, nowNs);
        }
        if (out.isEmpty()) {
            return false;
        }
        for (out.source = 0; out.source < sources.length; out.source++) {
            sources[out.source].fill(out, nowNs);
        }
        if (out.hasData()) {
            charge(path, nowNs);
        }
        boolean taken = finish(path.route, nowNs);
        retryNs = taken ? 0 : nowNs + retryDelayNs;
        retryDelayNs = taken ? MIN_SEND_RETRY_NS : Math.min(2 * retryDelayNs, MAX_SEND_RETRY_NS);
        return true;
    }

    /** Charges the datagram to the pace, and has it measure the path if that is due. */
    private void charge(NetworkPath path, long nowNs) {
        int ipBytes = ipBytes(path);
        if (8 * out.position > 7 * framesEnd(path) || out.hasFragment) {
            path.mtu.onFull(nowNs);
        }
        boolean large = 2 * ipBytes > path.ipBytes && out.position <= framesEnd(path);
        boolean follows = path.pacer.isPairOpen();
        if (follows && large) {
            out.headerFlags |= SessionHeader.PAIR_SECOND;
            path.probes.onPairSent(nowNs);
        } else if (large) {
            path.probes.onUnpaired();
        }
        path.pacer.onSent(
                ipBytes, out.hasGameData, large && !follows && path.probes.isPairDue(out.counter(), nowNs), nowNs);
        out.sentFlags |= SentDatagrams.flagOf(path.witness.uplink.takePlace());
        long windowBytes = path.pacer.windowBytes();
        boolean loaded = path.pacer.hasBacklog() || 2 * (recovery.bytesInFlight() + ipBytes) >= windowBytes;
        if (path.probes.wantsAck(ipBytes, large && loaded, windowBytes, nowNs)) {
            out.headerFlags |= SessionHeader.ACK_NOW;
        }
    }

    /** Starts a datagram that its caller fills, and sends with {@link #finish}. */
    DatagramBuilder begin(NetworkPath path) {
        out.begin(path, recovery.sent, framesEnd(path));
        return out;
    }

    private int framesEnd(NetworkPath path) {
        return sizes.inUse(path.mtu) - tagBytes;
    }

    boolean finish(Route to, long nowNs) {
        int framesEnd = framesEnd(out.path());
        if (out.position <= framesEnd) {
            return send(to, nowNs);
        }
        // The first piece bears the frame's tokens. The peer acknowledges no piece until it has them all.
        int count = out.cutIntoPieces(framesEnd);
        boolean taken = true;
        for (int index = 0; index < count; index++) {
            out.writePiece(index, count);
            taken &= send(to, nowNs);
        }
        return taken;
    }

    private boolean send(Route to, long nowNs) {
        boolean taken = output.send(to, out.headerFlags, out.position, out.counter());
        int flags = out.sentFlags | ((out.headerFlags & SessionHeader.ACK_NOW) == 0 ? 0 : SentDatagrams.ACK_NOW);
        recovery.onSent(out.path(), ipBytes(out.path()), flags, taken && to == out.path().route, nowNs);
        return taken;
    }

    private int ipBytes(NetworkPath path) {
        return out.position + tagBytes + path.route.remote.headerBytes();
    }

    /** Tells whether the host refused a datagram a moment ago. */
    boolean isRefused(long nowNs) {
        return nowNs < retryNs;
    }

    /** Tells whether game messages could go on at once, and only the last burst's budget stopped them. */
    boolean isUrgentReady() {
        return urgentReady;
    }

    boolean isTransferReady() {
        return transferReady;
    }

    boolean isBulkReady() {
        return bulkReady;
    }

    /** Returns when there is next something to send, or {@code limitNs} if that is sooner. */
    long dueNs(long limitNs, long nowNs) {
        long dueNs = Math.min(limitNs, dataDueNs);
        for (FrameSource source : sources) {
            dueNs = Math.min(dueNs, source.dueNs(nowNs));
        }
        return Math.max(dueNs, retryNs);
    }
}
