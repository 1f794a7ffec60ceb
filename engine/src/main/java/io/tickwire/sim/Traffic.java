package io.tickwire.sim;

/** A running count of datagrams on a {@link Link}. */
public final class Traffic {
    private long datagrams;
    private long ipBytes;

    Traffic() {}

    /** Returns the number of datagrams so far. */
    public long datagrams() {
        return datagrams;
    }

    /** Returns their bytes, IP and UDP headers included. */
    public long ipBytes() {
        return ipBytes;
    }

    void count(SimDatagram datagram) {
        datagrams++;
        ipBytes += datagram.ipBytes();
    }

    @Override
    public String toString() {
        return datagrams + " datagrams, " + ipBytes + " IP bytes";
    }
}
