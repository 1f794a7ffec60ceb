package io.tickwire.tools.simulate;

import io.tickwire.codec.handshake.PacketType;
import io.tickwire.sim.RawSocket;
import io.tickwire.sim.SimDatagram;
import io.tickwire.sim.SimHost;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Replays the clients' datagrams, whole or damaged, from addresses that never answer, and counts what goes there. */
final class Forger implements Activity {
    private static final String VICTIM = "192.0.2.2";
    private static final int KEPT_DATAGRAMS = 256;
    private static final int MAX_AMPLIFICATION = 3;

    private final World world;
    private final Dice dice;
    private final RawSocket socket;
    private final List<byte[]> overheard = new ArrayList<>();
    /** The bytes that the server may still send to each forged address. */
    private final Map<InetSocketAddress, Integer> credit = new HashMap<>();

    private final SimHost victim;

    Forger(World world, SimHost server) {
        this.world = world;
        this.dice = world.dice;
        socket = world.sim.host("192.0.2.1").rawSocket(0);
        victim = world.sim.host(VICTIM);
        server.downlink().tap(this::overhear);
        victim.downlink().tap(this::onReply);
    }

    static boolean isForged(InetSocketAddress address) {
        return address.getAddress().getHostAddress().equals(VICTIM);
    }

    private void overhear(SimDatagram datagram) {
        if (overheard.size() < KEPT_DATAGRAMS) {
            overheard.add(datagram.toBytes());
        } else if (dice.oneIn(16)) {
            overheard.set(dice.between(KEPT_DATAGRAMS / 4, KEPT_DATAGRAMS - 1), datagram.toBytes());
        }
    }

    @Override
    public void act() {
        for (int i = 0; i < 8 && !overheard.isEmpty(); i++) {
            byte[] original = dice.pick(overheard);
            byte[] bytes = Arrays.copyOf(original, dice.oneIn(4) ? dice.between(0, original.length) : original.length);
            if (bytes.length > 0 && dice.oneIn(4)) {
                bytes[dice.between(0, Math.min(bytes.length - 1, 16))] = (byte) dice.between(0, 255);
            }
            InetSocketAddress from = victim.address(dice.between(1024, 1100));
            boolean handshake = bytes.length > 0 && PacketType.isHandshake(bytes[0]);
            credit.merge(from, bytes.length * (handshake ? 1 : MAX_AMPLIFICATION), Integer::sum);
            socket.sendFrom(from, world.serverAddress, bytes);
        }
    }

    private void onReply(SimDatagram reply) {
        int left = credit.merge(reply.to(), -reply.length(), Integer::sum);
        world.referee.check(left >= 0, Rule.AMPLIFICATION, reply.to(), "got", -left, "bytes more than it paid for");
    }
}
