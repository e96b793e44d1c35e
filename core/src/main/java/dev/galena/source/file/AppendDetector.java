package dev.galena.source.file;

import dev.galena.source.MetadataCache;
import dev.galena.source.SourceErrors;
import dev.galena.storage.RemoteVersions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Detects the text files that are being appended to, and has their whole lines copied. A file that was truncated or
 * overwritten, or whose writer has stopped, does not count: it might lack rows of any period.
 *
 * @param hints for each file, its last content that could be read
 */
record AppendDetector(
        ContentHasher contents, MetadataCache<ContentHasher.Hint> hints, GrowingFileCopies copies, String owner) {
    /** A file that was seen to grow counts as growing while its writes are at most this far apart. */
    private static final Duration LONGEST_GAP = Duration.ofSeconds(5);

    /** A writer may leave a line unfinished for this long, as one with a buffer does. */
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

    /** Whether a text file grows too often to be read in place. */
    boolean isGrowing(DirectoryWalker.ListedFile file) {
        return isLocalAndRecent(file, LONGEST_GAP) && contents.wasSeenGrowing(file) && hasOnlyGrown(file);
    }

    /** Copies a growing file at its listed length. Fails with {@code SOURCE_CHANGING} if that ends within a line. */
    GrowingFileCopies.Copy asListed(DirectoryWalker.ListedFile file) {
        if (GrowingFileCopies.lengthOfWholeLines(file) < file.attributes().bytes()) {
            throw SourceErrors.changing(file.location());
        }
        return copies.copy(owner, file, file.attributes().bytes());
    }

    /** Copies a file without its last line, if that line is still being written. */
    Optional<GrowingFileCopies.Copy> beforeLastLine(DirectoryWalker.ListedFile file) {
        long bytes = isLocalAndRecent(file, LONGEST_PAUSE) ? GrowingFileCopies.lengthOfWholeLines(file) : 0;
        return bytes > 0 && bytes < file.attributes().bytes() && hasOnlyGrown(file)
                ? Optional.of(copies.copy(owner, file, bytes))
                : Optional.empty();
    }

    /** Releases the copies that the latest listing does not use. */
    void keepOnly(List<DataFile> latest) {
        copies.keepOnly(owner, latest.stream().map(DataFile::source));
    }

    private boolean isLocalAndRecent(DirectoryWalker.ListedFile file, Duration time) {
        return !RemoteVersions.isRemote(file.attributes().version())
                && contents.wasWrittenWithin(file.attributes(), time);
    }

    /** Whether the file still starts with its last content, or is a new growing file, as after a log's rotation. */
    private boolean hasOnlyGrown(DirectoryWalker.ListedFile file) {
        return hints.find(file.location())
                .map(last -> (!file.attributes().hasInodeOf(last.version()) && contents.wasSeenGrowing(file))
                        || ContentHasher.beginsWith(file, last))
                .orElse(true);
    }
}
