package io.tickwire.internal.system;

import io.tickwire.Sockets;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.socket.linux.Libc;
import io.tickwire.internal.socket.linux.LinuxNetwork;
import io.tickwire.internal.socket.portable.ChannelCalls;
import io.tickwire.internal.socket.portable.PortableNetwork;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Foreign;
import io.tickwire.internal.support.Log;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;

/** Chooses between the two socket paths. */
public final class Networks {
    private Networks() {}

    public static Network open(Settings settings, Counters counters, Log log) throws IOException {
        return open(settings, counters, log, () -> new Libc());
    }

    public static Network open(Settings settings, Counters counters, Log log, Supplier<Libc> libc) throws IOException {
        Sockets.Path path = settings.get(Sockets.PATH);
        Optional<String> missingRequirement =
                path == Sockets.Path.PORTABLE ? Optional.empty() : Foreign.missingRequirement();
        if (path == Sockets.Path.LINUX && missingRequirement.isPresent()) {
            throw new IllegalArgumentException("socketPath=LINUX needs " + missingRequirement.get());
        }
        if (path != Sockets.Path.PORTABLE && missingRequirement.isEmpty()) {
            try {
                LinuxNetwork network = new LinuxNetwork(settings, counters, log, libc.get());
                if (path == Sockets.Path.LINUX || network.features.choosesSource()) {
                    return network;
                }
                network.close(); // The portable path can answer from the right address without the kernel's help.
            } catch (IOException | LinkageError e) {
                if (path == Sockets.Path.LINUX) {
                    throw new IOException("socketPath=LINUX does not work here: " + e.getMessage(), e);
                }
                log.warn("the Linux socket path does not work here, so the portable one is used: " + e, null);
            }
        }
        return new PortableNetwork(settings, counters, log, ChannelCalls.DIRECT);
    }
}
