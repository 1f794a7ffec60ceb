package io.tickwire.sim;

import io.tickwire.internal.host.Host;

/** Lets tests of the engine's parts run on a simulated host without an endpoint. */
public final class SimAccess {
    private SimAccess() {}

    public static Host newHost(SimHost host) {
        return host.newHost();
    }
}
