package io.tickwire.sim;

import io.tickwire.internal.host.Address;
import java.net.BindException;
import java.util.ArrayList;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;

/** The bound ports of one host, by the number that peers see. */
final class Ports {
    private static final int FIRST_EPHEMERAL = 32_768;
    private static final int EPHEMERAL_COUNT = 32_768;

    private final Int2ObjectHashMap<Port> byNumber = new Int2ObjectHashMap<>();
    private int ephemeralCursor;

    void bind(Port port, int number) throws BindException {
        if (byNumber.containsKey(number) || (number == 0 && byNumber.size() >= EPHEMERAL_COUNT - 1)) {
            throw new BindException("Address already in use");
        }
        port.number = number == 0 ? nextEphemeral() : number;
        port.publicNumber = port.number;
        port.open = true;
        byNumber.put(port.publicNumber, port);
    }

    void unbind(Port port) {
        if (port.open) {
            port.open = false;
            byNumber.remove(port.publicNumber);
        }
    }

    void unbindAll() {
        all().forEach(this::unbind);
    }

    void rebind() {
        for (Port port : all()) {
            if (!port.fixed) {
                int number = nextEphemeral();
                byNumber.remove(port.publicNumber);
                port.publicNumber = number;
                byNumber.put(number, port);
            }
        }
    }

    boolean hasJoined(Address group) {
        Port port = byNumber.get(group.port());
        for (int i = 0; port != null && i < port.groups.size(); i++) {
            if (port.groups.get(i).high() == group.high() && port.groups.get(i).low() == group.low()) {
                return true;
            }
        }
        return false;
    }

    void deliver(PooledDatagram packet) {
        Port port = byNumber.get(packet.destination.port());
        if (port == null) {
            packet.release();
        } else {
            port.accept(packet);
        }
    }

    boolean isBound(int number) {
        return byNumber.containsKey(number);
    }

    /** Tells the port that sent a datagram that its destination is closed. */
    void onRefused(PooledDatagram packet) {
        Port port = byNumber.get(packet.source.port());
        if (port != null) {
            port.onRefusedBy(packet.destination);
        }
    }

    private List<Port> all() {
        List<Port> all = new ArrayList<>();
        byNumber.values().forEach(all::add);
        return all;
    }

    private int nextEphemeral() {
        int number;
        do {
            number = FIRST_EPHEMERAL + ephemeralCursor;
            ephemeralCursor = (ephemeralCursor + 1) % EPHEMERAL_COUNT;
        } while (byNumber.containsKey(number));
        return number;
    }
}
