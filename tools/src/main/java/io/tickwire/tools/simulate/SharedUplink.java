package io.tickwire.tools.simulate;

import io.tickwire.sim.Link;
import io.tickwire.sim.SimHost;

/** A narrow link out of the server, which its clients share and at times overload. */
final class SharedUplink implements Activity {
    private static final int LEAST_BITS_PER_SECOND = 300_000;
    private static final int MOST_BITS_PER_SECOND = 20_000_000;

    private final World world;
    private final Link link;

    SharedUplink(World world, SimHost serverHost) {
        this.world = world;
        link = serverHost.uplink();
        resize();
    }

    @Override
    public void act() {
        if (world.dice.oneIn(8)) {
            resize();
        }
    }

    private void resize() {
        int bitsPerSecond = world.dice.scale(LEAST_BITS_PER_SECOND, MOST_BITS_PER_SECOND);
        int queueBytes = world.dice.scale(5000, bitsPerSecond / 8);
        world.referee.note("the server's uplink carries", bitsPerSecond, "bit/s and queues", queueBytes, "bytes");
        link.rate(bitsPerSecond, queueBytes);
    }
}
