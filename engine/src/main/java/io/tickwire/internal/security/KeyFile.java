package io.tickwire.internal.security;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tickwire.internal.host.FileTrouble;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.util.List;
import java.util.function.Function;

/** A private key in a text file that only its owner can read. Lines that start with # are comments. */
public final class KeyFile {
    private static final int MAX_BYTES = 1 << 16;

    private KeyFile() {}

    public static <T> T load(Path file, Function<String, T> parser) {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES);
        } catch (IOException e) {
            throw FileTrouble.failure("cannot read key file", file, e);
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
        if (Files.notExists(file)) {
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

    /** Writes a new file, which appears whole or not at all. */
    public static void save(Path file, String secret, String publicKey) {
        String text = "# Keep this file secret. Its public key is " + publicKey + "\n" + secret + "\n";
        try {
            Path directory = file.toAbsolutePath().resolveSibling(".");
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory.normalize());
            }
            Path draft = Files.createTempFile(directory, ".key", ".tmp"); // Mode 0600 on POSIX.
            try {
                restrictAcl(draft);
                Files.writeString(draft, text, WRITE, SYNC);
                publish(draft, file);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw FileTrouble.failure("cannot write key file", file, e);
        }
    }

    /** Leaves a file to its owner alone where access goes by lists, as on Windows. */
    public static void restrictAcl(Path file) throws IOException {
        AclFileAttributeView acl = Files.getFileAttributeView(file, AclFileAttributeView.class);
        if (acl != null) {
            acl.setAcl(List.of(AclEntry.newBuilder()
                    .setType(AclEntryType.ALLOW)
                    .setPrincipal(acl.getOwner())
                    .setPermissions(AclEntryPermission.values())
                    .build()));
        }
    }

    /** A link fails atomically if the file exists; a move checks first, so it serves only where links are missing. */
    private static void publish(Path draft, Path file) throws IOException {
        try {
            Files.createLink(file, draft);
        } catch (UnsupportedOperationException | FileSystemException noLink) {
            Files.move(draft, file);
        }
    }
}
