package io.tickwire.tools.proxy;

import static java.time.Duration.ofMillis;

import io.tickwire.sim.Link;
import io.tickwire.tools.cli.Failure;
import io.tickwire.tools.cli.Units;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A mixin that describes the faults of one direction of a link. */
final class LinkOptions {
    private static final Duration DEFAULT_QUEUE_TIME = ofMillis(100);
    private static final long MIN_DEFAULT_QUEUE_BYTES = 16_384;

    @Option(names = "--delay", paramLabel = "TIME", description = "Delay each datagram, as in 50ms.")
    private Duration delay = Duration.ZERO;

    @Option(names = "--jitter", paramLabel = "TIME", description = "Add up to this much delay, keeping the order.")
    private Duration jitter = Duration.ZERO;

    @Option(
            names = "--loss",
            paramLabel = "SHARE",
            converter = Units.Share.class,
            description = "Lose datagrams, as in 5%% or 0.05.")
    private double loss;

    @Option(names = "--burst", paramLabel = "N", description = "Make the losses come in runs of this mean length.")
    private @Nullable Double burst;

    @Option(
            names = "--duplicate",
            paramLabel = "SHARE",
            converter = Units.Share.class,
            description = "Deliver datagrams twice.")
    private double duplicate;

    @Option(
            names = "--reorder",
            paramLabel = "SHARE",
            converter = Units.Share.class,
            description = "Hold datagrams back, so that later ones overtake them.")
    private double reorder;

    @Option(names = "--reorder-delay", paramLabel = "TIME", description = "For how long. Default: 25ms.")
    private Duration reorderDelay = ofMillis(25);

    @Option(
            names = "--corrupt",
            paramLabel = "SHARE",
            converter = Units.Share.class,
            description = "Flip one bit in datagrams.")
    private double corrupt;

    @Option(
            names = "--rate",
            paramLabel = "BITS",
            converter = Units.BitsPerSecond.class,
            description = "Limit the rate, IP headers included, as in 10Mbit.")
    private long bitsPerSecond;

    @Option(
            names = "--queue",
            paramLabel = "BYTES",
            converter = Units.Bytes.class,
            description = "The queue before that limit. Default: 100 ms of it, and at least 16KiB.")
    private @Nullable Long queueBytes;

    @Option(names = "--mtu", paramLabel = "BYTES", description = "Drop datagrams with a longer UDP payload.")
    private @Nullable Integer mtu;

    /** Gives a link these faults. */
    public void applyTo(Link link) {
        if ((burst != null && loss == 0) || (queueBytes != null && bitsPerSecond == 0)) {
            throw Failure.usage(burst != null && loss == 0 ? "--burst needs --loss" : "--queue needs --rate");
        }
        long defaultQueueBytes =
                Math.max(MIN_DEFAULT_QUEUE_BYTES, bitsPerSecond / Byte.SIZE / 1000 * DEFAULT_QUEUE_TIME.toMillis());
        link.delay(delay)
                .jitter(jitter)
                .duplicate(duplicate)
                .reorder(reorder, reorderDelay)
                .corrupt(corrupt)
                .rate(bitsPerSecond, Objects.requireNonNullElse(queueBytes, defaultQueueBytes));
        if (burst == null) {
            link.loss(loss);
        } else {
            link.burstLoss(loss, burst);
        }
        if (mtu != null) {
            link.mtu(mtu);
        }
    }
}
