package dev.galena.source.file;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.engine.FileResolver;
import dev.galena.source.SourceErrors;
import dev.galena.source.SourceFile;
import dev.galena.sql.GalenaException;
import dev.galena.storage.FileAttributes;
import dev.galena.storage.RemoteFileCache;
import dev.galena.storage.RemoteVersions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Hashes files, and detects whether they have changed since. Thread-safe. */
public final class ContentHasher {
    /** The version of a file that Galena wrote, and never changes. It can only be deleted. */
    public static final String IMMUTABLE = "immutable";

    private static final int BUFFER_BYTES = 1 << 16;
    /** Longer than any listing is used without being checked. */
    private static final Duration UNTRUSTED_EXPIRY = Duration.ofDays(1);

    private static final Duration CHANGE_EXPIRY = Duration.ofMinutes(10);

    private final Path project;
    private final Clock clock;
    private final Optional<RemoteFileCache> cache;
    /** Hints taken so soon after a write that a second write might not have changed the version. */
    private final Set<Hint> untrusted = Collections.newSetFromMap(Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(UNTRUSTED_EXPIRY)
            .<Hint, Boolean>build()
            .asMap());

    /** For each file that recently changed while it was read, by location, the version that was read. */
    private final Cache<String, String> changing = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(CHANGE_EXPIRY)
            .build();

    /** The hash of a file's content at a version. It saves hashing the file again while its version stays the same. */
    public record Hint(String version, String hash) {}

    public ContentHasher(Path project, Clock clock, Optional<RemoteFileCache> cache) {
        this.cache = cache;
        this.project = project;
        this.clock = clock;
    }

    /** Runs work that opens these files without DuckDB. Remote ones are downloaded first, and kept until it ends. */
    public void withLocalCopies(List<Path> paths, Runnable work) {
        Optional<FileResolver.PinnedFiles> pinned = cache.map(remote -> remote.pin(paths));
        try {
            work.run();
        } finally {
            pinned.ifPresent(FileResolver.PinnedFiles::close);
        }
    }

    public Hint hash(String location, FileAttributes listed) {
        if (RemoteVersions.isRemote(listed.version())) {
            return new Hint(listed.version(), RemoteVersions.hash(location, listed.version()));
        }
        Path path = project.resolve(location);
        Instant started = clock.instant();
        Hint hint;
        try {
            hint = new Hint(listed.version(), hash(path, listed.bytes()));
            if (!FileAttributes.of(path).version().equals(listed.version())) {
                throw SourceErrors.changing(location);
            }
        } catch (IOException fault) {
            throw SourceErrors.unreadable(location, fault);
        }
        if (listed.isSettledAt(started)) {
            untrusted.remove(hint);
        } else {
            untrusted.add(hint);
        }
        return hint;
    }

    /** Hashes this many of a file's first bytes, or all of them if it has fewer. */
    public static String hash(Path path, long bytes) throws IOException {
        var stream = Hashing.xxh3_128().hashStream();
        try (InputStream input = Files.newInputStream(path)) {
            byte[] buffer = new byte[BUFFER_BYTES];
            Cancellation cancellation = Cancellation.current();
            int count = BUFFER_BYTES;
            for (long left = bytes; left > 0 && count > 0; left -= count) {
                cancellation.check();
                count = input.readNBytes(buffer, 0, (int) Math.min(left, BUFFER_BYTES));
                stream.putBytes(buffer, 0, count);
            }
        }
        HashValue128 hash = stream.get();
        return HexFormat.of().toHexDigits(hash.getMostSignificantBits())
                + HexFormat.of().toHexDigits(hash.getLeastSignificantBits());
    }

    /** Whether a file on this machine still begins with its whole content at an earlier version. */
    public static boolean beginsWith(DirectoryWalker.ListedFile file, Hint earlier) {
        try {
            return hash(file.path(), FileAttributes.bytesOf(earlier.version())).equals(earlier.hash());
        } catch (IOException fault) {
            throw SourceErrors.unreadable(file.location(), fault);
        }
    }

    public boolean wasWrittenWithin(FileAttributes attributes, Duration time) {
        return attributes.changed().plus(time).isAfter(clock.instant());
    }

    void recordChanging(String location, String version) {
        changing.put(location, version);
    }

    boolean wasSeenChanging(String location) {
        return changing.getIfPresent(location) != null;
    }

    /** Whether a file on this machine changed while it was read, and now has the same inode and more bytes. */
    public boolean wasSeenGrowing(DirectoryWalker.ListedFile file) {
        String earlier = changing.getIfPresent(file.location());
        return earlier != null
                && file.attributes().hasInodeOf(earlier)
                && FileAttributes.bytesOf(earlier) < file.attributes().bytes();
    }

    boolean isTrusted(Hint hint) {
        return !untrusted.contains(hint);
    }

    public boolean hasChanged(SourceFile file) {
        // A remote file was read from a copy of exactly that version, and an unreadable file was not read at all.
        if (RemoteVersions.isRemote(file.version()) || UnreadableFile.isVersion(file.version())) {
            return false;
        }
        Optional<Path> copy =
                file.version().equals(IMMUTABLE) ? Optional.of(file.local()) : GrowingFileCopies.pathOf(file.version());
        if (copy.isPresent()) {
            return Files.notExists(copy.get());
        }
        boolean changed = differs(file);
        if (changed) {
            recordChanging(file.location(), file.version());
        }
        return changed;
    }

    private boolean differs(SourceFile file) {
        Hint listed = new Hint(file.version(), file.hash());
        try {
            FileAttributes now = FileAttributes.of(project.resolve(file.location()));
            if (!now.version().equals(file.version())) {
                return true;
            }
            if (isTrusted(listed)) {
                return false;
            }
            return !hash(file.location(), now).equals(listed);
        } catch (IOException | GalenaException gone) {
            Cancellation.current().check();
            return true;
        }
    }

    /**
     * Fails if one of these files has changed. Call it before caching a result under their hashes, or reporting an
     * error in them.
     */
    public void requireUnchanged(Collection<SourceFile> files) {
        for (SourceFile file : files) {
            if (hasChanged(file)) {
                throw SourceErrors.changing(file.location());
            }
        }
    }
}
