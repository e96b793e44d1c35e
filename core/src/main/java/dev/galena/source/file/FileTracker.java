package dev.galena.source.file;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.model.TableDefinition;
import dev.galena.source.MetadataCache;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceFile;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds which files of one set are new or changed since the last listing, and has only those hashed and inspected. Not
 * thread-safe.
 */
final class FileTracker {
    private final FileContext context;
    private final TableDefinition.FileSet definition;
    private final FileMetadataLoader loader;
    private final AppendDetector appends;
    private final MetadataCache<ContentHasher.Hint> hints;
    private final MetadataCache<PeriodStatistics> statistics;
    /** By location, the versions that could not be read. They expire, because the disk may have been at fault. */
    private final Cache<String, String> damaged = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(Duration.ofSeconds(30))
            .build();

    private List<DataFile> latest = List.of();
    private volatile List<DirectoryWalker.ListedFile> skipped = List.of();
    private boolean listed;

    /** The owner names this set of files in the metadata store. */
    FileTracker(FileContext context, String owner, TableDefinition.FileSet definition) {
        this.context = context;
        this.definition = definition;
        loader = new FileMetadataLoader(context, owner, definition);
        hints = new MetadataCache<>(context.metadataStore(), "hints", owner, ContentHasher.Hint.class);
        appends = new AppendDetector(context.contents(), hints, context.growingCopies(), owner);
        statistics = new MetadataCache<>(context.metadataStore(), "tallies", owner, PeriodStatistics.class);
    }

    TableDefinition.FileSet definition() {
        return definition;
    }

    /** The cached counts of these files. Each key is a file's identity, a colon, and a name for what was counted. */
    MetadataCache<PeriodStatistics> statistics() {
        return statistics;
    }

    /** The files that the latest listing left out because they are being copied. The first release included them. */
    List<DirectoryWalker.ListedFile> skipped() {
        return skipped;
    }

    /** The files as they are now. Those that have not changed are the same objects as before. */
    List<DataFile> list() {
        try {
            return compareWithLatest();
        } finally {
            appends.keepOnly(latest);
        }
    }

    private List<DataFile> compareWithLatest() {
        DirectoryWalker.Result listing = DirectoryWalker.list(context, definition);
        skipped = listing.copying();
        Comparison comparison = new Comparison();
        try {
            listing.files().forEach(comparison::check);
            loader.load(comparison.changed, comparison::fail);
        } finally {
            hints.putAll(comparison.newHints);
        }
        if (listed
                && comparison.changed.isEmpty()
                && comparison.failed.isEmpty()
                && listing.files().size() == latest.size()) {
            return latest;
        }
        comparison.changed.stream()
                .filter(file -> !comparison.failed.contains(file.found().location()))
                .forEach(file -> comparison.current.put(file.found().location(), loader.dataFile(file)));
        List<DataFile> files = listing.files().stream()
                .map(file -> Objects.requireNonNull(comparison.current.get(file.location())))
                .toList();
        UnreadableFile.requireSomeRows(files);
        evictAllBut(files);
        latest = files;
        listed = true;
        return files;
    }

    /** The state of one comparison of the listed files with the latest ones. */
    private final class Comparison {
        private final Cancellation cancellation = Cancellation.current();
        private final Map<String, DataFile> current = new HashMap<>();
        private final Map<String, ContentHasher.Hint> newHints = new HashMap<>();
        private final List<FileMetadataLoader.HashedFile> changed = new ArrayList<>();
        private final Set<String> failed = new HashSet<>();
        /** The files that had already changed while they were read, before this listing. */
        private final Map<String, DirectoryWalker.ListedFile> unstable = new HashMap<>();

        Comparison() {
            latest.forEach(file -> current.put(file.location(), file));
        }

        /** Hashes a file if its version has changed, and notes it if it must be inspected. */
        void check(DirectoryWalker.ListedFile file) {
            cancellation.check();
            DataFile before = current.get(file.location());
            if (before != null && isStillDamaged(before, file)) {
                return;
            }
            Optional<ContentHasher.Hint> known = hints.find(
                    file.location(),
                    old -> old.version().equals(file.attributes().version()));
            if (known.isPresent() && before != null && isUnchanged(before, known.get())) {
                return;
            }
            // Outside the try, so that a file of an unknown format fails the listing before it is read.
            FileFormat.Inspector inspector = loader.inspector(file);
            if (context.contents().wasSeenChanging(file.location())) {
                unstable.put(file.location(), file);
            }
            try {
                if (isGrowing(file)) {
                    GrowingFileCopies.Copy copy = appends.asListed(file);
                    changed.add(prepare(copy.found(), copy.hint()));
                    return;
                }
                ContentHasher.Hint hint = known.orElseGet(() -> {
                    inspector.checkBeforeHashing(file);
                    return context.contents().hash(file.location(), file.attributes());
                });
                if (context.contents().isTrusted(hint)) {
                    newHints.put(file.location(), hint);
                }
                if (before == null || !isUnchanged(before, hint)) {
                    changed.add(prepare(file, hint));
                }
            } catch (GalenaException fault) {
                fail(file, fault);
            }
        }

        /** Keeps a file that cannot be read in the table, or fails the listing if every statement would need it. */
        void fail(DirectoryWalker.ListedFile found, GalenaException fault) {
            // The file that failed may be a copy of the listed one.
            DirectoryWalker.ListedFile file = unstable.getOrDefault(found.location(), found);
            // The stored hint must remain that of the last content that could be read.
            newHints.remove(file.location());
            if (fault.code() == ErrorCode.SOURCE_CHANGING && !isGrowing(file)) {
                context.contents()
                        .recordChanging(file.location(), file.attributes().version());
            }
            // A file that changes for the first time is likely to be complete, or gone, in the next listing.
            boolean listAgain = fault.code() == ErrorCode.SOURCE_CHANGING && !unstable.containsKey(file.location());
            if (listAgain || !UnreadableFile.isAboutOneFile(fault) || failed.size() == UnreadableFile.MOST) {
                throw fault;
            }
            failed.add(file.location());
            if (fault.code() == ErrorCode.SOURCE_UNREADABLE) {
                damaged.put(file.location(), file.attributes().version());
            }
            current.put(
                    file.location(),
                    withoutLastLine(file, fault)
                            .orElseGet(() -> UnreadableFile.inFolders(
                                    sourceFile(
                                            file,
                                            new ContentHasher.Hint(
                                                    file.attributes().version(), "")),
                                    file.folders(),
                                    fault)));
        }
    }

    private boolean isGrowing(DirectoryWalker.ListedFile file) {
        return isAppendable(file) && appends.isGrowing(file);
    }

    private boolean isAppendable(DirectoryWalker.ListedFile file) {
        return loader.inspector(file).isAppendable(file.path());
    }

    /** For a file whose last line is being written: an unreadable file whose other lines tell its periods. */
    private Optional<DataFile> withoutLastLine(DirectoryWalker.ListedFile file, GalenaException fault) {
        try {
            Optional<GrowingFileCopies.Copy> copy =
                    isAppendable(file) ? appends.beforeLastLine(file) : Optional.empty();
            if (copy.isEmpty()) {
                return Optional.empty();
            }
            FileMetadataLoader.HashedFile lines =
                    prepare(copy.get().found(), copy.get().hint());
            loader.load(List.of(lines), (found, own) -> {
                throw own;
            });
            return Optional.of(loader.dataFile(lines))
                    .filter(counted -> counted.rows() > 0)
                    .map(counted -> counted.with(new UnreadableFile(fault.code(), fault.getMessage(), true)));
        } catch (GalenaException own) {
            if (own.code() != ErrorCode.SOURCE_UNREADABLE && own.code() != ErrorCode.SOURCE_CHANGING) {
                throw own;
            }
            return Optional.empty();
        }
    }

    private boolean isStillDamaged(DataFile before, DirectoryWalker.ListedFile file) {
        return before.unreadable().isPresent()
                && file.attributes().version().equals(damaged.getIfPresent(file.location()))
                && GrowingFileCopies.pathOf(before.source().version())
                        .map(Files::exists)
                        .orElse(true);
    }

    private boolean isUnchanged(DataFile before, ContentHasher.Hint hint) {
        SourceFile file = before.source();
        return file.version().equals(hint.version()) && file.hash().equals(hint.hash()) && !loader.hasLostCopy(file);
    }

    private FileMetadataLoader.HashedFile prepare(DirectoryWalker.ListedFile file, ContentHasher.Hint hint) {
        return loader.prepare(file, sourceFile(file, hint));
    }

    private static SourceFile sourceFile(DirectoryWalker.ListedFile file, ContentHasher.Hint hint) {
        return new SourceFile(
                file.location(),
                file.path(),
                hint.version(),
                hint.hash(),
                file.attributes().bytes(),
                PartitionColumns.values(file.location(), file.folders()));
    }

    /** Removes what is cached about files that are gone. */
    private void evictAllBut(List<DataFile> files) {
        Set<String> locations = files.stream().map(DataFile::location).collect(Collectors.toSet());
        boolean locationsGone = hints.retain(locations::contains);
        boolean contentsGone = loader.retainOnly(files);
        if (locationsGone || contentsGone) {
            Set<String> identities = files.stream().map(DataFile::identity).collect(Collectors.toSet());
            statistics.retain(key -> identities.contains(key.substring(0, Math.max(0, key.indexOf(':')))));
        }
    }
}
