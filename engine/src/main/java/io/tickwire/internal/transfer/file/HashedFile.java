package io.tickwire.internal.transfer.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tickwire.codec.multipart.ManifestFlyweight;
import io.tickwire.internal.support.Require;
import io.tickwire.transfer.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.function.LongConsumer;

/** What a {@link SharedFile} knows. */
public record HashedFile(Path path, String name, long size, FileTime lastModified, String sha256) {
    public HashedFile {
        Require.between("file name length in bytes", name.getBytes(UTF_8).length, 1, ManifestFlyweight.MAX_NAME_BYTES);
    }

    /** Reads the whole file on the calling thread. */
    public static HashedFile of(Path path, LongConsumer progress) throws IOException {
        BasicFileAttributes before = Files.readAttributes(path, BasicFileAttributes.class);
        if (!before.isRegularFile()) {
            throw new FileSystemException(path.toString(), null, "not a regular file");
        }
        FileHash hash = new FileHash();
        // On the heap, because only a collection frees a direct buffer and a caller may hash thousands of files.
        ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
        try (FileChannel channel = FileChannel.open(path)) {
            while (hash.position() < before.size()) {
                hash.advance(channel, before.size(), buffer);
                progress.accept(hash.position());
            }
        }
        if (!isUnchanged(path, before.size(), before.lastModifiedTime())) {
            throw new FileSystemException(path.toString(), null, "changed while it was being hashed");
        }
        return new HashedFile(
                path, String.valueOf(path.getFileName()), before.size(), before.lastModifiedTime(), hash.finish());
    }

    static boolean isUnchanged(Path path, long size, FileTime lastModified) throws IOException {
        BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class);
        return now.size() == size && now.lastModifiedTime().equals(lastModified);
    }

    public HashedFile named(String newName) {
        return new HashedFile(path, newName, size, lastModified, sha256);
    }
}
