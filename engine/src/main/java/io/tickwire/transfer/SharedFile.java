package io.tickwire.transfer;

import io.tickwire.internal.transfer.file.HashedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.function.LongConsumer;

/**
 * A file that is hashed once and then sent to any number of peers. It is immutable and holds nothing open. If the file
 * changes, its transfers are aborted: hash it again.
 */
public final class SharedFile {
    private final HashedFile file;

    private SharedFile(HashedFile file) {
        this.file = file;
    }

    /** Hashes a file, to be offered under its own name. This reads all of it, so keep it out of the game loop. */
    public static SharedFile hash(Path path) throws IOException {
        return hash(path, hashedBytes -> {});
    }

    /** Hashes a file in the same way, telling {@code progress} on this thread how many bytes are done. */
    public static SharedFile hash(Path path, LongConsumer progress) throws IOException {
        return new SharedFile(HashedFile.of(path, progress));
    }

    /** Returns the same file to be offered under another name, of 1 to 255 bytes of UTF-8. */
    public SharedFile named(String name) {
        return new SharedFile(file.named(name));
    }

    /** Returns where the file is. */
    public Path path() {
        return file.path();
    }

    /** Returns the name that receivers see. */
    public String name() {
        return file.name();
    }

    /** Returns the number of bytes. */
    public long size() {
        return file.size();
    }

    /** Returns when the file was last changed before it was hashed. */
    public FileTime lastModified() {
        return file.lastModified();
    }

    /** Returns the SHA-256 in lower-case hexadecimal. */
    public String sha256() {
        return file.sha256();
    }

    @Override
    public String toString() {
        return name();
    }
}
