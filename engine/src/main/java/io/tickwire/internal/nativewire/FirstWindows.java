package io.tickwire.internal.nativewire;

import io.tickwire.codec.handshake.Capabilities;
import io.tickwire.internal.memory.MemoryBudget;
import io.tickwire.internal.nativewire.handshake.Agreement;
import io.tickwire.internal.nativewire.handshake.Terms;
import io.tickwire.internal.send.Framing;

/** The window and the first credit, which both ends work out alike from the handshake. */
final class FirstWindows {
    private FirstWindows() {}

    /** A window holds two of the largest message, so that credit granted in steps always comes to cover one. */
    static int windowBlocks(Terms terms, Framing framing) {
        return Math.max(terms.windowBlocks(), 2 * framing.blocksFor(framing.maxMessageBytes()));
    }

    static int creditBlocks(Agreement agreement, int windowBlocks) {
        return agreement.capabilities().has(Capabilities.CREDIT_REQUESTS) ? MemoryBudget.FLOOR_BLOCKS : windowBlocks;
    }
}
