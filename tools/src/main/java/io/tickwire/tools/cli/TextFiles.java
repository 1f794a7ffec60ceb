package io.tickwire.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Reads small text files in the encodings that editors, spreadsheets and PowerShell save. */
public final class TextFiles {
    private static final int MAX_BYTES = 1 << 24;

    private TextFiles() {}

    /** Returns the lines, without a byte-order mark. */
    public static List<String> lines(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(Failure.requireFile(file))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw Failure.usage(file + " is larger than " + Units.showBytes(MAX_BYTES));
            }
            return decode(bytes).replace("\uFEFF", "").lines().toList();
        }
    }

    private static String decode(byte[] bytes) {
        if (bytes.length >= 2 && ((bytes[0] & 0xFE) == 0xFE || bytes[0] == 0 || bytes[1] == 0)) {
            return new String(bytes, bytes[1] == 0 ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_16);
        }
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            return new String(bytes, Charset.forName("windows-1252"));
        }
    }

    /** Parses an option that is either the value itself or a file of values, one a line. The list is not empty. */
    public static <T> List<T> valuesOf(String option, String valueOrFile, Function<String, T> parser) {
        File file = new File(valueOrFile);
        boolean isFile = file.exists();
        try {
            List<T> values = (isFile ? lines(file.toPath()) : List.of(valueOrFile))
                    .stream()
                            .map(String::strip)
                            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                            .map(parser)
                            .toList();
            if (values.isEmpty()) {
                throw Failure.usage(option + " " + valueOrFile + " is empty");
            }
            return values;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (IllegalArgumentException e) {
            // The value may be a secret, so only a file's name is repeated.
            throw Failure.usage(option + (isFile ? " " + valueOrFile + ": " : " names no file, and ") + e.getMessage());
        }
    }
}
