package io.tickwire.internal.transfer.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.internal.security.keys.Secrets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides which of a peer's names may become a file, and names the temporary files. */
public final class FileNames {
    private static final String TEMPORARY_PREFIX = ".tickwire-";

    private static final Pattern PART = Pattern.compile("\\.tickwire-[0-9a-f]{32}\\.part");

    /** Dots alone, separators, control characters, marks that reverse text, and bytes that were not UTF-8. */
    private static final Pattern NEVER =
            Pattern.compile("^[. ]*$|[/\\\\\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}\\x{FFFD}]|^(?i)\\.tickwire-");

    /** Windows takes these for a device, a stream, or another file's name. */
    private static final Pattern NOT_ON_WINDOWS = Pattern.compile(
            "(?i)^(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\\$|conout\\$) *(\\.|$)|:|[. ]$|~[0-9]");

    private FileNames() {}

    /** Returns the path of a name directly inside a directory, or null if the name could mean anything else. */
    public static @Nullable Path resolve(Path directory, String name) {
        if (!isPlain(name, directory.getFileSystem().getSeparator().equals("\\"))) {
            return null;
        }
        try {
            return directory.resolve(name);
        } catch (InvalidPathException e) {
            return null;
        }
    }

    static boolean isPlain(String name, boolean windows) {
        return !NEVER.matcher(name).find()
                && !(windows && NOT_ON_WINDOWS.matcher(name).find());
    }

    /** Returns the part beside a target. The name is hashed so that it fits however long the target's is. */
    static Path partOf(Path target) {
        String key = HexFormat.of()
                .formatHex(Secrets.hash(String.valueOf(target.getFileName()).getBytes(UTF_8)), 0, 16);
        return target.resolveSibling(TEMPORARY_PREFIX + key + ".part");
    }

    static Path recordOf(Path part) {
        return part.resolveSibling(String.valueOf(part.getFileName()).replace(".part", ".resume"));
    }

    static boolean isPart(Path file) {
        return PART.matcher(String.valueOf(file.getFileName())).matches();
    }
}
