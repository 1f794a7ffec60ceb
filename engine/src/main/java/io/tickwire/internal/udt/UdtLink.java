package io.tickwire.internal.udt;

import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.exchange.ConnectionHandle;
import io.tickwire.internal.reliability.RttEstimator;

/** What the parts of one UDT session share. */
record UdtLink(
        SessionContext context,
        ConnectionHandle handle,
        UdtTerms terms,
        RttEstimator rtt,
        CongestionControl congestion,
        Output output) {
    /** Sends the packet in the context's send buffer, and tells whether the host took it. */
    interface Output {
        boolean send(int bytes, long nowNs);
    }
}
