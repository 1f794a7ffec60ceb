package io.tickwire.tools.packets;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.BitSet;
import java.util.HexFormat;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.zip.CRC32C;
import org.agrona.DirectBuffer;

/** The spelling of values that several formats have. */
final class Text {
    /** Numbers are shown as the wire has them: widening toward the middle of a field's range leaves it as it is. */
    static final long RAW_16 = 1L << 15;

    static final long RAW_24 = 1L << 23;
    static final long RAW_31 = 1L << 30;

    private Text() {}

    @SuppressWarnings("AnnotateFormatMethod")
    static String format(String format, Object... arguments) {
        return String.format(Locale.ROOT, format, arguments);
    }

    static String flag(boolean isSet, String name) {
        return isSet ? " " + name : "";
    }

    static String range(long first, long last) {
        return first == last ? Long.toString(first) : first + "-" + last;
    }

    /** Returns the runs of set bits, counting from {@code base}. */
    static String ranges(BitSet bits, long base) {
        StringJoiner ranges = new StringJoiner(",").setEmptyValue("none");
        for (int first = bits.nextSetBit(0); first >= 0; first = bits.nextSetBit(bits.nextClearBit(first))) {
            ranges.add(range(base + first, base + bits.nextClearBit(first) - 1));
        }
        return ranges.toString();
    }

    static String position(boolean first, boolean last) {
        if (first) {
            return last ? "" : " first";
        }
        return last ? " last" : " middle";
    }

    static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** Returns a payload's size and up to {@code maxBytes} of it: as text if that is plain ASCII, or else in hex. */
    static String payload(DirectBuffer buffer, int offset, int length, int maxBytes) {
        byte[] start = copy(buffer, offset, Math.min(length, maxBytes));
        String text = new String(start, US_ASCII);
        boolean plain = text.chars().allMatch(c -> c >= ' ' && c <= '~');
        String shown = plain ? quote(text) : HexFormat.of().formatHex(start);
        return "bytes=" + length + (start.length == 0 ? "" : " " + shown + (start.length < length ? "..." : ""));
    }

    static int crc32c(DirectBuffer buffer, int length) {
        CRC32C crc = new CRC32C();
        crc.update(copy(buffer, 0, length));
        return (int) crc.getValue();
    }

    static byte[] copy(DirectBuffer buffer, int offset, int length) {
        byte[] bytes = new byte[length];
        buffer.getBytes(offset, bytes);
        return bytes;
    }
}
