package dev.galena.source.file;

import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.source.SourceSnapshot;
import dev.galena.sql.Digests;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.FileAttributes;
import dev.galena.storage.LocalFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Copies the whole lines of text files that are being appended to, so that a reader sees a fixed content. Each copy has
 * a folder and an owner, which is a table's set of files. The folder is deleted once neither the owner's latest listing
 * nor a {@linkplain #hold held} listing uses it. Thread-safe.
 */
public final class GrowingFileCopies {
    private static final String VERSION_PREFIX = "copy ";
    private static final int BLOCK_BYTES = 1 << 16;

    private final Path folder;
    /** By owner, the folders of its latest listing and of the one under way. */
    private final Map<String, Set<Path>> current = new HashMap<>();

    private final Set<Path> replaced = new HashSet<>();
    private final Set<Supplier<Stream<SourceFile>>> held = Collections.newSetFromMap(new IdentityHashMap<>());

    /** A copy, described as if it had been listed in place of the original. */
    public record Copy(DirectoryWalker.ListedFile found, ContentHasher.Hint hint) {}

    public GrowingFileCopies(Path folder) {
        this.folder = folder;
    }

    /** The copy that a file's version stands for, if any. */
    public static Optional<Path> pathOf(String version) {
        return version.startsWith(VERSION_PREFIX)
                ? Optional.of(Path.of(version.substring(VERSION_PREFIX.length())))
                : Optional.empty();
    }

    /**
     * The folder for a file's decoded and normalized copies. For a growing file it is that of its copied lines, so that
     * all are deleted together.
     */
    public static Path folderFor(String version, Path otherwise) {
        return pathOf(version).map(Path::getParent).orElse(otherwise);
    }

    /** The length of a file, as it was listed, up to the end of its last whole line. */
    static long lengthOfWholeLines(DirectoryWalker.ListedFile file) {
        try (FileChannel original = FileChannel.open(file.path())) {
            ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES);
            for (long end = file.attributes().bytes(); end > 0; end -= BLOCK_BYTES) {
                long start = Math.max(0, end - BLOCK_BYTES);
                block.clear().limit((int) (end - start));
                if (original.read(block, start) < end - start) {
                    throw SourceErrors.changing(file.location());
                }
                for (int index = block.position() - 1; index >= 0; index--) {
                    if (block.get(index) == '\n') {
                        return start + index + 1;
                    }
                }
            }
            return 0;
        } catch (IOException fault) {
            throw SourceErrors.unreadable(file.location(), fault);
        }
    }

    /** Copies the start of a file. Fails with {@code SOURCE_CHANGING} if the writer does more than append. */
    Copy copy(String owner, DirectoryWalker.ListedFile file, long bytes) {
        Path partial = folder.resolve("." + UUID.randomUUID());
        try {
            Files.createDirectories(folder);
            try (FileChannel original = FileChannel.open(file.path());
                    FileChannel copy =
                            FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                while (copy.size() < bytes) {
                    if (original.transferTo(copy.size(), bytes - copy.size(), copy) == 0) {
                        throw SourceErrors.changing(file.location());
                    }
                }
            }
            String hash = ContentHasher.hash(partial, bytes);
            if (!hash.equals(ContentHasher.hash(file.path(), bytes))) {
                throw SourceErrors.changing(file.location());
            }
            Path path = Files.move(partial, reserve(owner, hash).resolve("lines"), StandardCopyOption.ATOMIC_MOVE);
            FileAttributes attributes = new FileAttributes(
                    false, true, false, bytes, file.attributes().changed(), VERSION_PREFIX + path, Optional.empty());
            return new Copy(
                    new DirectoryWalker.ListedFile(file.location(), path, attributes, file.folders()),
                    new ContentHasher.Hint(attributes.version(), hash));
        } catch (IOException fault) {
            throw Files.exists(file.path())
                    ? new GalenaException(
                            ErrorCode.STORAGE,
                            "Cannot copy " + file.location() + ", which is being written, to " + folder + ": " + fault,
                            fault)
                    : SourceErrors.changing(file.location());
        } finally {
            partial.toFile().delete();
        }
    }

    private synchronized Path reserve(String owner, String hash) throws IOException {
        Path own = folder.resolve(Digests.name(owner) + "-" + hash);
        current.computeIfAbsent(owner, key -> new HashSet<>()).add(own);
        replaced.remove(own);
        return Files.createDirectories(own);
    }

    /** Releases an owner's copies, except those of its latest listing. */
    synchronized void keepOnly(String owner, Stream<SourceFile> latest) {
        Set<Path> before = current.getOrDefault(owner, Set.of());
        if (!before.isEmpty()) {
            Set<Path> kept = folders(latest);
            before.stream().filter(own -> !kept.contains(own)).forEach(replaced::add);
            before.retainAll(kept);
            deleteUnused();
        }
    }

    /**
     * Keeps these files' copies until the hold is closed. It takes a supplier, since a listing gains tables as it is
     * used.
     */
    public synchronized SourceSnapshot.Hold hold(Supplier<Stream<SourceFile>> files) {
        held.add(files);
        return () -> release(files);
    }

    private synchronized void release(Supplier<Stream<SourceFile>> files) {
        held.remove(files);
        deleteUnused();
    }

    private void deleteUnused() {
        if (!replaced.isEmpty()) {
            Set<Path> used = folders(held.stream().flatMap(Supplier::get));
            // What cannot be deleted now is tried again later.
            replaced.removeIf(own -> !used.contains(own) && LocalFiles.tryDeleteTree(own));
        }
    }

    private static Set<Path> folders(Stream<SourceFile> files) {
        return files.flatMap(file -> pathOf(file.version()).map(Path::getParent).stream())
                .collect(Collectors.toSet());
    }
}
