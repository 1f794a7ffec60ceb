package io.tickwire.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** What the releases wrote for the module under test. */
public final class Release {
    private static final List<String> NEWEST_FIRST = List.of("0.2.0", "0.1.0");

    private Release() {}

    /** Returns a fixture from the newest release that has one of this name, to be read only. */
    public static Path fixture(String name) {
        return NEWEST_FIRST.stream()
                .map(version -> Path.of("src", "test", "fixtures", version, name))
                .filter(Files::exists)
                .findFirst()
                .orElseThrow(() -> new AssertionError("no release wrote " + name));
    }

    public static String text(String name) throws IOException {
        return Files.readString(fixture(name));
    }

    /** Copies a fixture into a directory, for its owner alone: git does not keep the mode that a secret had. */
    static Path copy(String name, Path directory) throws IOException {
        Path copy = Files.copy(fixture(name), directory.resolve(Path.of(name).getFileName()));
        PosixFileAttributeView posix = Files.getFileAttributeView(copy, PosixFileAttributeView.class);
        if (posix != null) {
            posix.setPermissions(PosixFilePermissions.fromString("rw-------"));
        }
        return copy;
    }

    /** Fails unless every line of one of the release's listings is still true. */
    public static void assertKeeps(String listing, Set<String> current) throws IOException {
        assertKeeps(listing, Files.readAllLines(fixture(listing)), current);
    }

    public static void assertKeeps(String source, List<String> released, Set<String> current) {
        assertThat(released).as("%s", source).isNotEmpty();
        assertThat(released.stream().filter(line -> !current.contains(line)))
                .as("what a release had in %s and is gone; see docs/testing.md", source)
                .isEmpty();
    }
}
