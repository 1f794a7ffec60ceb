package io.tickwire.sim;

import static io.tickwire.internal.support.Time.MILLISECOND_NS;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.internal.files.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * A recording of one direction of a link in Mahimahi's format, for {@link Link#replay}. Each line is the millisecond of
 * one opportunity to deliver 1,500 bytes, and the recording starts again at the time of its last line. It is immutable,
 * so any number of links may share it.
 */
public final class LinkTrace {
    private static final int MAX_FILE_MIB = 64;
    private static final long LONGEST_MS = Duration.ofDays(1).toMillis();
    private static final int MAX_QUOTED_CHARS = 40;
    private static final Pattern WHOLE_NUMBER = Pattern.compile("\\d{1,18}");

    /** Never decreasing, and the last is above 0. */
    private final long[] timesNs;

    private final long lapNs;
    private final long skippedNs;

    private LinkTrace(long[] timesNs, long skippedNs) {
        this.timesNs = timesNs;
        lapNs = timesNs[timesNs.length - 1];
        this.skippedNs = skippedNs % lapNs;
    }

    /**
     * Reads a trace file. Blank lines, and lines that start with {@code #}, are skipped.
     *
     * @throws IllegalArgumentException if it is not a trace; the message gives the line and the cause
     * @throws java.io.UncheckedIOException if it cannot be read
     */
    public static LinkTrace read(Path file) {
        LongStream.Builder timesNs = LongStream.builder();
        long lastMs = 0;
        Iterator<String> lines = textOf(file).lines().iterator();
        for (int number = 1; lines.hasNext(); number++) {
            String line = lines.next().strip();
            if (!line.isEmpty() && !line.startsWith("#")) {
                try {
                    lastMs = parseMs(line, lastMs);
                } catch (IllegalArgumentException e) {
                    throw new IllegalArgumentException(file + " line " + number + ": " + e.getMessage(), e);
                }
                timesNs.add(lastMs * MILLISECOND_NS);
            }
        }
        if (lastMs == 0) {
            throw new IllegalArgumentException(file + " has no time above 0 ms, so there is nothing to replay");
        }
        return new LinkTrace(timesNs.build().toArray(), 0);
    }

    /** Returns the same recording, begun {@code offset} after its first millisecond, so that links can differ. */
    public LinkTrace startingAt(Duration offset) {
        return new LinkTrace(timesNs, Timeline.nanos("offset", offset));
    }

    /**
     * Returns when an opportunity comes, from the start of a replay. Opportunities are numbered on through all laps.
     */
    long timeNs(long opportunity) {
        return opportunity / timesNs.length * lapNs + timesNs[(int) (opportunity % timesNs.length)] - skippedNs;
    }

    /** Returns the number of the first opportunity that comes at or after a time from the start of a replay. */
    long opportunitiesBefore(long elapsedNs) {
        // A lap's last opportunities come at the instant when the next lap begins, so that instant belongs to the
        // earlier lap.
        long lap = (elapsedNs + skippedNs - 1) / lapNs;
        long low = lap * timesNs.length;
        long high = low + timesNs.length - 1;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (timeNs(middle) < elapsedNs) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static String textOf(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            String text = new String(in.readNBytes(MAX_FILE_MIB << 20), UTF_8);
            if (in.read() >= 0) {
                throw new IllegalArgumentException(file + " is larger than " + MAX_FILE_MIB + " MiB");
            }
            if (text.indexOf('\0') >= 0) {
                throw new IllegalArgumentException(file + " is UTF-16, compressed or binary: save it as UTF-8 text");
            }
            return text.replace("\uFEFF", "");
        } catch (IOException e) {
            throw FileErrors.failure("cannot read the trace", file, e);
        }
    }

    private static long parseMs(String line, long previousMs) {
        if (!WHOLE_NUMBER.matcher(line).matches()) {
            String quoted = line.substring(0, Math.min(line.length(), MAX_QUOTED_CHARS));
            throw new IllegalArgumentException(
                    "'" + quoted.replaceAll("\\P{Print}", "?") + "' is not one whole number of milliseconds");
        }
        long ms = Long.parseLong(line);
        if (ms > LONGEST_MS) {
            throw new IllegalArgumentException(ms + " ms is more than a day: count from the start of the recording");
        }
        if (ms < previousMs) {
            throw new IllegalArgumentException(ms + " follows " + previousMs + ", but times must not decrease");
        }
        return ms;
    }
}
