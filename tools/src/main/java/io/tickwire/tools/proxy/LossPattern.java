package io.tickwire.tools.proxy;

import static java.time.Duration.ofSeconds;

import io.tickwire.sim.Link;
import io.tickwire.tools.cli.Units;
import java.time.Duration;
import java.util.SplittableRandom;

/**
 * A share of datagrams that a link always loses, and a further share that it loses in the last second of each period.
 */
public record LossPattern(double steadyShare, double spellShare) {
    /** A link that is nearly clean, until somebody else uses it for a moment. */
    public static final LossPattern SPELLS = new LossPattern(0.002, 0.1);

    private static final Duration PERIOD = ofSeconds(8);
    private static final Duration SPELL = ofSeconds(1);

    public static LossPattern steady(double share) {
        return new LossPattern(share, 0);
    }

    /** Replaces the link's loss and its drop rule. Periods count from the start of the link's clock. */
    public void applyTo(Link link, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        long periodNs = PERIOD.toNanos();
        long calmNs = periodNs - SPELL.toNanos();
        link.loss(steadyShare)
                .dropIf(datagram -> datagram.timeNs() % periodNs >= calmNs && random.nextDouble() < spellShare);
    }

    /** Rounds a time up so that it holds the same share of spells wherever it starts. */
    public Duration roundUpToPeriods(Duration time) {
        return spellShare == 0 ? time : PERIOD.multipliedBy(time.minusNanos(1).dividedBy(PERIOD) + 1);
    }

    public String describe() {
        String steady = Units.show(steadyShare * 100) + "% loss";
        return spellShare == 0
                ? steady
                : steady + " with a spell of " + Units.show(spellShare * 100) + "% for " + Units.show(SPELL)
                        + " in every " + Units.show(PERIOD);
    }
}
