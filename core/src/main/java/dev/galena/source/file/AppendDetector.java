package dev.galena.source.file;

import dev.galena.source.MetadataCache;
import dev.galena.source.SourceErrors;
import dev.galena.storage.RemoteVersions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Tells which text files are being appended to, and gives copies of their lines. One that was cut short or written
 * over, or that its writer has left, is not among them: it might lack rows of any period.
 *
 * @param hints the last content of each file that could be read
 */
public record AppendDetector(
        ContentHasher contents, MetadataCache<ContentHasher.Hint> hints, GrowingFileCopies copies, String owner) {
    /** A file that was seen to grow counts as growing while its writes are at most this far apart. */
    private static final Duration LONGEST_GAP = Duration.ofSeconds(5);

    /** A writer may leave a line unfinished for this long, as one with a buffer does. */
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

    /** Whether a text file grows too often to be read where it is. */
    public boolean isGrowing(DirectoryWalker.Found file) {
        return hasFreshLines(file, LONGEST_GAP) && contents.wasSeenGrowing(file) && hasOnlyGrown(file);
    }

    /** A growing file as it was listed. Fails with {@code SOURCE_CHANGING} if that was within a line. */
    public GrowingFileCopies.Copy asListed(DirectoryWalker.Found file) {
        if (GrowingFileCopies.wholeLines(file) < file.stat().bytes()) {
            throw SourceErrors.changing(file.location());
        }
        return copies.copy(owner, file, file.stat().bytes());
    }

    /** The other lines of a text file whose last line is being written. */
    public Optional<GrowingFileCopies.Copy> beforeLastLine(DirectoryWalker.Found file) {
        long bytes = hasFreshLines(file, LONGEST_PAUSE) ? GrowingFileCopies.wholeLines(file) : 0;
        return bytes > 0 && bytes < file.stat().bytes() && hasOnlyGrown(file)
                ? Optional.of(copies.copy(owner, file, bytes))
                : Optional.empty();
    }

    /** Gives up the copies that the latest listing does not use. */
    public void keepOnly(List<DataFile> latest) {
        copies.keepOnly(owner, latest.stream().map(DataFile::source));
    }

    private boolean hasFreshLines(DirectoryWalker.Found file, Duration time) {
        return !RemoteVersions.isRemote(file.stat().version()) && contents.wasWrittenWithin(file.stat(), time);
    }

    /** A new file that grows under an old name counts too, as after a log's rotation. */
    private boolean hasOnlyGrown(DirectoryWalker.Found file) {
        return hints.find(file.location())
                .map(last -> (!file.stat().hasInodeOf(last.version()) && contents.wasSeenGrowing(file))
                        || ContentHasher.beginsWith(file, last))
                .orElse(true);
    }
}
