package io.tickwire.tools.simulate;

import static java.time.Duration.ofMillis;

import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/** A world's random choices. */
record Dice(RandomGenerator random) {
    boolean oneIn(int count) {
        return random.nextInt(count) == 0;
    }

    /** Includes both bounds. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    /** Is as likely to give tens as thousands. */
    int scale(int least, int most) {
        return (int) Math.round(least * Math.pow((double) most / least, random.nextDouble()));
    }

    Duration millis(int least, int most) {
        return ofMillis(scale(least, most));
    }

    /** Returns 0 half of the time, so that each fault is also seen without the others. */
    double shareOrNone(double most) {
        return random.nextBoolean() ? 0 : random.nextDouble(most);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
