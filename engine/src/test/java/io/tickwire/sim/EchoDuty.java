package io.tickwire.sim;

import io.tickwire.internal.host.Datagram;
import io.tickwire.internal.host.Duty;
import io.tickwire.internal.host.Host;
import io.tickwire.internal.host.Network;
import io.tickwire.internal.host.Socket;
import io.tickwire.internal.support.Counters;
import io.tickwire.internal.support.Settings;
import java.io.IOException;
import java.net.InetSocketAddress;

/** The smallest agent: it sends every datagram back. Port 0 makes it a client. */
final class EchoDuty implements Duty {
    final Host host;
    final Counters counters = new Counters();
    final Socket socket;
    final Host.Runner runner;
    int cycles;
    int closes;
    int received;
    int afterEmptySocket;
    long lastArrivalNs;
    long nextWorkInNs = Long.MAX_VALUE;
    private final Network network;

    EchoDuty(SimHost machine, int port, Settings settings) throws IOException {
        host = machine.newHost();
        network = host.openNetwork(settings, counters);
        socket = network.bind(new InetSocketAddress(port), port != 0, this::echo);
        runner = host.start(this);
    }

    EchoDuty(SimHost machine, int port) throws IOException {
        this(machine, port, Settings.DEFAULTS);
    }

    private void echo(Datagram datagram) {
        received++;
        afterEmptySocket += datagram.afterEmptySocket ? 1 : 0;
        lastArrivalNs = datagram.arrivalNs;
        datagram.route.send(datagram.buffer, 0, datagram.length());
    }

    @Override
    public int doWork() {
        cycles++;
        return network.receive(16);
    }

    @Override
    public long nextWorkInNs() {
        return nextWorkInNs;
    }

    @Override
    public void idle() {}

    @Override
    public void wake() {
        network.wake();
    }

    @Override
    public void onClose() {
        closes++;
        network.close();
    }

    @Override
    public String roleName() {
        return "echo";
    }
}
