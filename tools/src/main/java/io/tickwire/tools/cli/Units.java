package io.tickwire.tools.cli;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads and writes quantities. Any option of type {@link Duration} is read this way; the others name a converter. */
public final class Units {
    private static final Pattern QUANTITY =
            Pattern.compile("((?:\\d+(?:_\\d+)*(?:\\.\\d+)?|\\.\\d+)(?:[eE][-+]?\\d+)?)\\h*(\\S*)");
    private static final Map<String, Double> NANOS = Map.of(
            "ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9, "sec", 1e9, "m", 6e10, "min", 6e10, "h", 3.6e12, "d", 8.64e13);
    private static final Map<String, Double> BYTES = new HashMap<>(Map.of("", 1.0, "b", 1.0, "bytes", 1.0));
    private static final Map<String, Double> BITS_PER_SECOND = new HashMap<>();
    private static final double MAX_VALUE = 1e18;

    static {
        List<String> prefixes = List.of("", "k", "m", "g", "t");
        for (int power = 0; power < prefixes.size(); power++) {
            String prefix = prefixes.get(power);
            if (power > 0) {
                BYTES.put(prefix, Math.pow(1024, power));
                BYTES.put(prefix + "ib", Math.pow(1024, power));
                BYTES.put(prefix + "b", Math.pow(1000, power));
            }
            for (String unit : List.of("bit", "bit/s", "bps")) {
                BITS_PER_SECOND.put(prefix + unit, Math.pow(1000, power));
            }
        }
    }

    private Units() {}

    /** Reads "250ms" or "1.5s". Only zero may go without a unit, since seconds and milliseconds are both likely. */
    public static Duration duration(String text) {
        return Duration.ofNanos(text.equals("0") ? 0 : whole(text, NANOS, "a duration, as in 250ms, 10s or 5m"));
    }

    /** Reads "100", "64KiB" (1,024), "64K" (the same) or "5MB" (1,000). */
    public static long bytes(String text) {
        if (text.strip().matches(".*\\.\\d*[1-9]\\d*")) {
            throw new TypeConversionException("'" + text + "' is not a whole number");
        }
        return whole(text, BYTES, "a size, as in 100, 64KiB or 5MB");
    }

    /** Reads "10Mbit" or "500kbps". */
    public static long bitsPerSecond(String text) {
        return text.equals("0") ? 0 : whole(text, BITS_PER_SECOND, "a bit rate, as in 500kbit or 10Mbit");
    }

    /** Reads "5%" or "0.05". */
    public static double share(String text) {
        String expected = "a share from 0% to 100%, as in 5% or 0.05";
        double share = quantity(text, Map.of("", 100.0, "%", 1.0), expected) / 100;
        if (text.strip().equals("1")) {
            throw new TypeConversionException("'1' could mean 1% or 100%: add the percent sign");
        }
        if (share > 1) {
            throw new TypeConversionException("'" + text + "' is not " + expected);
        }
        return share;
    }

    /** Reads "60", "0.5" or "60Hz". */
    public static double perSecond(String text) {
        return quantity(text, Map.of("", 1.0, "hz", 1.0, "/s", 1.0), "a rate per second, as in 60 or 0.5");
    }

    /** Reads one of the choices, as {@link #word} writes it but in any case and with any separator. */
    public static <T> T choice(String text, List<T> choices) {
        String word = word(text.strip());
        return choices.stream()
                .filter(choice -> word(choice).equals(word))
                .findFirst()
                .orElseThrow(() -> new TypeConversionException("'" + text + "' is not one of "
                        + choices.stream().map(Units::word).collect(Collectors.joining(", "))));
    }

    /** Writes {@code RELIABLE_ORDERED} as "reliable-ordered". */
    public static String word(Object constant) {
        return String.valueOf(constant).toLowerCase(Locale.ROOT).replaceAll("[_\\h]+", "-");
    }

    private static long whole(String text, Map<String, Double> units, String expected) {
        return Math.round(quantity(text, units, expected));
    }

    private static double quantity(String text, Map<String, Double> units, String expected) {
        Matcher match = QUANTITY.matcher(text.strip());
        Double unit = match.matches() ? units.get(match.group(2).toLowerCase(Locale.ROOT)) : null;
        if (unit == null) {
            throw new TypeConversionException("'" + text + "' is not " + expected);
        }
        double value = Double.parseDouble(match.group(1).replace("_", "")) * unit;
        if (value > MAX_VALUE) {
            throw new TypeConversionException("'" + text + "' is too large");
        }
        return value;
    }

    /** Writes "1.5s" or "250ms". */
    public static String show(Duration duration) {
        long nanos = duration.toNanos();
        return nanos >= 1_000_000_000 || nanos == 0 ? show(nanos / 1e9) + "s" : show(nanos / 1e6) + "ms";
    }

    /** Writes a number with at most three decimals, and none that are zero. */
    public static String show(double number) {
        return String.format(Locale.ROOT, "%.3f", number).replaceFirst("\\.?0*$", "");
    }

    /** Writes "512 B" or "1.5 MiB". */
    public static String showBytes(long bytes) {
        int power = bytes < 1024 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %ciB", bytes / Math.pow(1024, power), " KMGTPE".charAt(power));
    }

    /** For an option in bytes. */
    public static final class Bytes implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return bytes(text);
        }
    }

    /** For an option in bits a second. */
    public static final class BitsPerSecond implements ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return bitsPerSecond(text);
        }
    }

    /** For an option from 0 to 1. */
    public static final class Share implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            return share(text);
        }
    }

    /** For an option in events a second. */
    public static final class PerSecond implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            return perSecond(text);
        }
    }
}
