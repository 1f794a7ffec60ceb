package io.tickwire.internal.nativewire.datagram;

import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.congestion.LowDelayControl;
import io.tickwire.internal.congestion.StreamControl;
import io.tickwire.internal.congestion.Uplink;
import io.tickwire.internal.congestion.UplinkWitness;
import io.tickwire.internal.host.Carriage;
import io.tickwire.internal.host.Route;
import io.tickwire.internal.nativewire.handshake.Agreement;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.path.PathMtu;
import io.tickwire.internal.reliability.RttEstimator;

/**
 * What a handshake settled about the size of datagrams.
 *
 * @param provenBytes the size that crossed the first path
 * @param maxBytes the most that either end sends
 * @param followsPath whether the size may change, which needs a peer that takes pieces
 */
public record DatagramSizes(int provenBytes, int maxBytes, boolean followsPath) {
    public static DatagramSizes of(Agreement agreement) {
        Capabilities agreed = agreement.capabilities();
        int provenBytes = agreement.datagramBytes();
        boolean follows = agreed.has(Capabilities.PATH_MTU);
        return new DatagramSizes(
                provenBytes, follows ? Math.max(provenBytes, agreed.maxDatagramBytes()) : provenBytes, follows);
    }

    /** Returns the size that windows are counted by, which is the smallest that messages are ever cut for. */
    public int windowUnitBytes() {
        return followsPath ? PathMtu.BASE_BYTES : provenBytes;
    }

    /**
     * Starts to learn about a route, and forbids IP fragments on it. Where that cannot be done a probe would pass in
     * fragments, so the size never rises above the one that the settings asked for.
     */
    public NetworkPath newPath(Route route, boolean first, long rttNs, Uplink uplink, long nowNs) {
        boolean probes = followsPath && route.socket().canForbidFragments(route.remote);
        route.dontFragment = probes;
        int startBytes = probes && !first ? PathMtu.BASE_BYTES : provenBytes;
        PathMtu mtu = new PathMtu(startBytes, probes ? maxBytes : provenBytes, route.remote.headerBytes());
        int ipBytes = startBytes + route.remote.headerBytes();
        RttEstimator rtt = new RttEstimator(rttNs);
        UplinkWitness witness = new UplinkWitness(uplink, nowNs);
        CongestionControl congestion = route.carriage == Carriage.WEBSOCKET
                ? new StreamControl(ipBytes, rtt.smoothedNs(), nowNs)
                : new LowDelayControl(ipBytes, rtt.smoothedNs(), witness, nowNs);
        return new NetworkPath(route, ipBytes, mtu, rtt, congestion, witness);
    }

    public int inUse(PathMtu mtu) {
        return followsPath ? mtu.datagramBytes() : provenBytes;
    }
}
