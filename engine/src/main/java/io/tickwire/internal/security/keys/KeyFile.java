package io.tickwire.internal.security.keys;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tickwire.internal.files.AtomicFiles;
import io.tickwire.internal.files.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.agrona.CloseHelper;

/** A private key in a text file that only its owner can read. Lines that start with # are comments. */
public final class KeyFile {
    private static final int MAX_BYTES = 1 << 16;

    private KeyFile() {}

    public static <T> T load(Path file, Function<String, T> parser) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(TextForm.requireFileName(file))) {
            bytes = in.readNBytes(MAX_BYTES);
        } catch (IOException e) {
            throw FileErrors.failure("cannot read key file", file, e);
        }
        // Windows PowerShell writes UTF-16 with a byte-order mark, whose bytes UTF-8 never uses.
        boolean wide = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        String text = new String(bytes, wide ? UTF_16 : UTF_8).replaceAll("#[^\\r\\n]*", "");
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("key file " + file + ": " + e.getMessage(), e);
        }
    }

    /** Loads the file, after running {@code create} if it is missing. Of two racing processes, one's key wins. */
    public static <T> T loadOrCreate(Path file, Function<String, T> parser, Runnable create) {
        if (Files.notExists(TextForm.requireFileName(file))) {
            try {
                create.run();
            } catch (UncheckedIOException e) {
                if (!Files.exists(file)) {
                    throw e;
                }
            }
        }
        return load(file, parser);
    }

    /**
     * Writes a new file, which appears whole or not at all. A symbolic link is kept, and the file made where it leads.
     */
    public static void save(Path file, String secret, String publicKey) {
        saveNoted(file, secret, "Its public key is " + publicKey);
    }

    /** Does the same, with a note of one line for whoever finds the file. */
    public static void saveNoted(Path file, String secret, String note) {
        String text = "# Keep this file secret. " + note + "\n" + secret + "\n";
        Path directory = TextForm.requireFileName(file).toAbsolutePath().resolveSibling(".");
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory.normalize());
            }
            Path target = Files.isSymbolicLink(file) ? AtomicFiles.followLinks(file) : file;
            Path draft = Files.createTempFile(target.resolveSibling("."), ".key", ".tmp"); // Mode 0600 on POSIX.
            try {
                AtomicFiles.restrictToOwner(draft);
                Files.writeString(draft, text, WRITE, SYNC);
                AtomicFiles.publish(draft, target);
            } finally {
                Files.deleteIfExists(draft);
            }
            CloseHelper.quietClose(() -> AtomicFiles.forceDirectoryOf(target)); // Some network file systems refuse.
        } catch (IOException e) {
            throw FileErrors.failure("cannot write key file", file, e);
        }
    }
}
