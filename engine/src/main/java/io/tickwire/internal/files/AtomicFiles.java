package io.tickwire.internal.files;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes a file appear whole or not at all, by writing a draft beside it and renaming that. A bare rename would replace
 * a symbolic link instead of its file, and forget who may read the file. These methods keep both.
 */
public final class AtomicFiles {
    /** Linux gives up after as many. */
    private static final int MAX_LINKS = 40;

    private static final Set<PosixFilePermission> OWNER_ONLY = Set.of(OWNER_READ, OWNER_WRITE);

    private AtomicFiles() {}

    /** Returns the file that a path leads to. Its directory must exist, but the file need not. */
    public static Path followLinks(Path file) throws IOException {
        Path path = file;
        for (int links = 0; Files.isSymbolicLink(path); links++) {
            if (links == MAX_LINKS) {
                throw new FileSystemException(file.toString(), null, "too many levels of symbolic links");
            }
            path = path.resolveSibling(Files.readSymbolicLink(path));
        }
        return inRealDirectory(path);
    }

    /** Creates an empty draft. One that is to replace a file is its owner's alone until {@link #replace}. */
    public static FileChannel create(Path draft, Path target) throws IOException {
        // An old draft is deleted, not truncated: after a crash it may be a second link to the finished file.
        Files.deleteIfExists(draft);
        if (!Files.exists(target)) {
            return FileChannel.open(draft, READ, WRITE, CREATE_NEW);
        }
        Files.createFile(draft, ownerOnly(draft));
        restrictToOwner(draft);
        return FileChannel.open(draft, READ, WRITE);
    }

    public static void restrictToOwner(Path file) throws IOException {
        AclFileAttributeView acl = Files.getFileAttributeView(file, AclFileAttributeView.class);
        if (acl != null) {
            acl.setAcl(List.of(AclEntry.newBuilder()
                    .setType(AclEntryType.ALLOW)
                    .setPrincipal(acl.getOwner())
                    .setPermissions(AclEntryPermission.values())
                    .build()));
        } else if (isPosix(file)) {
            attempt(() -> Files.setPosixFilePermissions(file, OWNER_ONLY));
        }
    }

    /** Renames a draft to its target, with the permissions, group and owner of the file that it replaces, if any. */
    public static void replace(Path draft, Path target) throws IOException {
        if (Files.exists(target)) {
            copyAccess(target, draft);
        }
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Renames a draft, or throws {@link java.nio.file.FileAlreadyExistsException} if the name is taken. */
    public static void publish(Path draft, Path target) throws IOException {
        // A hard link takes the name in one step. A move looks first, and could replace a file made in between.
        if (attempt(() -> Files.createLink(target, draft))) {
            Files.delete(draft);
        } else {
            Files.move(draft, target);
        }
    }

    /** Makes a rename outlast a power cut where that can be asked for. Windows cannot open a directory. */
    public static void forceDirectoryOf(Path file) throws IOException {
        Path directory = file.resolveSibling(".");
        if (isPosix(file) && Files.isReadable(directory)) {
            try (FileChannel channel = FileChannel.open(directory)) {
                channel.force(true);
            }
        }
    }

    static Path inRealDirectory(Path file) throws IOException {
        Path directory = file.toAbsolutePath().getParent();
        return directory == null ? file : directory.toRealPath().resolve(file.getFileName());
    }

    /** Returns the attributes that create a file with mode 600, where there are modes. */
    public static FileAttribute<?>[] ownerOnly(Path file) {
        return isPosix(file)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(OWNER_ONLY)}
                : new FileAttribute<?>[0];
    }

    private static void copyAccess(Path from, Path to) throws IOException {
        AclFileAttributeView acl = Files.getFileAttributeView(from, AclFileAttributeView.class);
        if (acl != null) {
            Files.getFileAttributeView(to, AclFileAttributeView.class).setAcl(acl.getAcl());
        } else if (isPosix(from)) {
            PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
            PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
            Set<PosixFilePermission> mode = new HashSet<>(old.permissions());
            if (!attempt(() -> view.setGroup(old.group()))) {
                mode.removeAll(Set.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE)); // They would go to another group.
            }
            attempt(() -> view.setPermissions(mode));
            attempt(() -> view.setOwner(old.owner()));
        }
    }

    private interface Change {
        void make() throws IOException;
    }

    /** Tells whether a change worked. FAT has no modes or links, and only root may give a file away. */
    private static boolean attempt(Change change) throws IOException {
        try {
            change.make();
            return true;
        } catch (FileSystemException | UnsupportedOperationException refused) {
            return false;
        }
    }

    private static boolean isPosix(Path file) {
        return file.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
