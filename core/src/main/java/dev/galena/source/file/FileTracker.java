package dev.galena.source.file;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.model.TableDefinition;
import dev.galena.source.FileBatches;
import dev.galena.source.MetadataCache;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceFile;
import dev.galena.source.text.AppendDetector;
import dev.galena.source.text.CsvInspector;
import dev.galena.source.text.GrowingFileCopies;
import dev.galena.source.text.JsonInspector;
import dev.galena.source.text.NormalizedCsvCopies;
import dev.galena.source.text.TextDecoder;
import dev.galena.sql.Digests;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Follows one set of files from listing to listing, and reads only those that it has not seen. */
public final class FileTracker {
    private static final long LARGE_BYTES = 32 << 20;

    private final FileContext context;
    private final TableDefinition.FileSet definition;
    private final Path copies;
    private final NormalizedCsvCopies normalizedCsvCopies;
    private final AppendDetector growing;
    private final Optional<Charset> encoding;
    private final String csvSettings;
    private final MetadataCache<ContentHasher.Hint> hints;
    private final MetadataCache<Known> known;
    private final MetadataCache<FileLayout> layouts;
    private final MetadataCache<PeriodStatistics> statistics;
    /** The versions that were found unreadable, by location. They are tried again in time, since the disk may have been at fault. */
    private final Cache<String, String> damaged = Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(Duration.ofSeconds(30))
            .build();

    private List<DataFile> latest = List.of();
    private volatile List<DirectoryWalker.Found> skipped = List.of();
    private boolean listed;

    /**
     * A file's {@link FileMetadata}. Many files share a layout, so it is kept once, under its digest.
     *
     * @param zone the model's at the time, if the layout may depend on it
     */
    public record Known(String layout, long rows, Optional<String> zone) {
        public Known(String layout, long rows) {
            this(layout, rows, Optional.empty());
        }
    }

    /** A file between hashing and inspection. */
    private record Hashed(
            DirectoryWalker.Found found, SourceFile source, TableDefinition.Format format, String content) {}

    FileTracker(FileContext context, String owner, TableDefinition.FileSet definition) {
        this.context = context;
        this.definition = definition;
        TableDefinition.Csv csv = definition.csv();
        copies = context.source().cacheFolder().resolve(Digests.name(owner));
        normalizedCsvCopies = new NormalizedCsvCopies(copies, csv, context.contents());
        encoding = csv.encoding().filter(charset -> !charset.equals(StandardCharsets.UTF_8));
        csvSettings = ReadSettings.settings(csv)
                + (csv.header().orElse(true)
                        ? ""
                        : definition.columns().keySet().toString());
        hints = new MetadataCache<>(context.metadataStore(), "hints", owner, ContentHasher.Hint.class);
        growing = new AppendDetector(context.contents(), hints, context.growingCopies(), owner);
        known = new MetadataCache<>(context.metadataStore(), "files", owner, Known.class);
        layouts = new MetadataCache<>(context.metadataStore(), "layouts", owner, FileLayout.class);
        statistics = new MetadataCache<>(context.metadataStore(), "tallies", owner, PeriodStatistics.class);
    }

    TableDefinition.FileSet definition() {
        return definition;
    }

    /** What was counted in these files. Each key is a file's identity, a colon, and the question asked. */
    MetadataCache<PeriodStatistics> statistics() {
        return statistics;
    }

    /** The files that the latest listing left out because they are being copied. The first release counted them. */
    List<DirectoryWalker.Found> skipped() {
        return skipped;
    }

    /** The files as they are now. Those that have not changed are the same objects as before. */
    List<DataFile> list() {
        try {
            return compareWithLatest();
        } finally {
            growing.keepOnly(latest);
        }
    }

    private List<DataFile> compareWithLatest() {
        DirectoryWalker.Result listing = DirectoryWalker.list(context, definition);
        skipped = listing.copying();
        Pass pass = new Pass();
        try {
            listing.files().forEach(pass::look);
            inspect(pass.changed, pass::fail);
        } finally {
            hints.putAll(pass.learnt);
        }
        if (listed
                && pass.changed.isEmpty()
                && pass.failed.isEmpty()
                && listing.files().size() == latest.size()) {
            return latest;
        }
        pass.changed.stream()
                .filter(file -> !pass.failed.contains(file.found().location()))
                .forEach(file -> pass.current.put(file.found().location(), dataFile(file)));
        List<DataFile> files = listing.files().stream()
                .map(file -> Objects.requireNonNull(pass.current.get(file.location())))
                .toList();
        UnreadableFile.requireSomeRows(files);
        forgetAllBut(files);
        latest = files;
        listed = true;
        return files;
    }

    /** The work of one listing. */
    private final class Pass {
        private final Cancellation cancellation = Cancellation.current();
        private final Map<String, DataFile> current = new HashMap<>();
        private final Map<String, ContentHasher.Hint> learnt = new HashMap<>();
        private final List<Hashed> changed = new ArrayList<>();
        private final Set<String> failed = new HashSet<>();
        /** The files that had changed under a reader before this listing. */
        private final Map<String, DirectoryWalker.Found> moving = new HashMap<>();

        Pass() {
            latest.forEach(file -> current.put(file.location(), file));
        }

        void look(DirectoryWalker.Found file) {
            cancellation.check();
            DataFile before = current.get(file.location());
            if (before != null && isStillDamaged(before, file)) {
                return;
            }
            Optional<ContentHasher.Hint> known = hints.find(
                    file.location(), old -> old.version().equals(file.stat().version()));
            if (known.isPresent() && before != null && isStill(before, known.get())) {
                return;
            }
            // An unknown kind of file is refused before it is read.
            format(file);
            if (context.contents().wasSeenMoving(file.location())) {
                moving.put(file.location(), file);
            }
            try {
                if (isGrowing(file)) {
                    GrowingFileCopies.Copy copy = growing.asListed(file);
                    changed.add(identify(copy.found(), copy.hint()));
                    return;
                }
                ContentHasher.Hint hint = known.orElseGet(() -> hash(file));
                if (context.contents().isTrusted(hint)) {
                    learnt.put(file.location(), hint);
                }
                if (before == null || !isStill(before, hint)) {
                    changed.add(identify(file, hint));
                }
            } catch (GalenaException fault) {
                fail(file, fault);
            }
        }

        /** Keeps a file that cannot be read in the table, or fails the listing if every statement would need it. */
        void fail(DirectoryWalker.Found found, GalenaException fault) {
            // What failed may have been a copy.
            DirectoryWalker.Found file = moving.getOrDefault(found.location(), found);
            // The hint stays that of the last content that could be read.
            learnt.remove(file.location());
            if (fault.code() == ErrorCode.SOURCE_CHANGING && !isGrowing(file)) {
                context.contents().noteMoving(file.location(), file.stat().version());
            }
            // A file that changes for the first time is likely to be whole, or gone, in the next listing.
            boolean again = fault.code() == ErrorCode.SOURCE_CHANGING && !moving.containsKey(file.location());
            if (again || !UnreadableFile.isAboutOneFile(fault) || failed.size() == UnreadableFile.MOST) {
                throw fault;
            }
            failed.add(file.location());
            if (fault.code() == ErrorCode.SOURCE_UNREADABLE) {
                damaged.put(file.location(), file.stat().version());
            }
            current.put(
                    file.location(),
                    byWholeLines(file, fault)
                            .orElseGet(() -> UnreadableFile.inFolders(
                                    source(
                                            file,
                                            file.path(),
                                            new ContentHasher.Hint(file.stat().version(), "")),
                                    file.folders(),
                                    fault)));
        }
    }

    /** A large Parquet file would be hashed again and again while it is written. Its end tells that at no cost. */
    private ContentHasher.Hint hash(DirectoryWalker.Found file) {
        if (format(file) == TableDefinition.Format.PARQUET
                && !definition.isRemote()
                && file.stat().bytes() > LARGE_BYTES) {
            ParquetInspector.requireFooter(file.location(), file.path());
        }
        return context.contents().hash(file.location(), file.stat());
    }

    private boolean isGrowing(DirectoryWalker.Found file) {
        return format(file) != TableDefinition.Format.PARQUET && growing.isGrowing(file);
    }

    /** A text file whose last line is being written, with the periods of its other lines. */
    private Optional<DataFile> byWholeLines(DirectoryWalker.Found file, GalenaException fault) {
        try {
            Optional<GrowingFileCopies.Copy> copy =
                    format(file) == TableDefinition.Format.PARQUET ? Optional.empty() : growing.beforeLastLine(file);
            if (copy.isEmpty()) {
                return Optional.empty();
            }
            Hashed lines = identify(copy.get().found(), copy.get().hint());
            inspect(List.of(lines), (found, own) -> {
                throw own;
            });
            return Optional.of(dataFile(lines))
                    .filter(counted -> counted.rows() > 0)
                    .map(counted -> counted.with(new UnreadableFile(fault.code(), fault.getMessage(), true)));
        } catch (GalenaException own) {
            if (own.code() != ErrorCode.SOURCE_UNREADABLE && own.code() != ErrorCode.SOURCE_CHANGING) {
                throw own;
            }
            return Optional.empty();
        }
    }

    private boolean isStillDamaged(DataFile before, DirectoryWalker.Found file) {
        return before.unreadable().isPresent()
                && file.stat().version().equals(damaged.getIfPresent(file.location()))
                && GrowingFileCopies.pathOf(before.source().version())
                        .map(Files::exists)
                        .orElse(true);
    }

    private DataFile dataFile(Hashed file) {
        FileMetadata fileMetadata = facts(file).orElseThrow();
        SourceFile readable = normalizedCsvCopies.readable(
                file.source(), fileMetadata.layout().dialect());
        return DataFile.of(readable, file.found().folders(), file.content(), fileMetadata);
    }

    private boolean isStill(DataFile before, ContentHasher.Hint hint) {
        SourceFile file = before.source();
        return file.version().equals(hint.version())
                && file.hash().equals(hint.hash())
                && (!file.local().startsWith(copies) || Files.exists(file.local()));
    }

    private static SourceFile source(DirectoryWalker.Found file, Path local, ContentHasher.Hint hint) {
        return new SourceFile(
                file.location(),
                local,
                hint.version(),
                hint.hash(),
                file.stat().bytes(),
                PartitionColumns.values(file.location(), file.folders()));
    }

    private Hashed identify(DirectoryWalker.Found file, ContentHasher.Hint hint) {
        TableDefinition.Format format = format(file);
        boolean text = format != TableDefinition.Format.PARQUET;
        String content = text
                ? hint.hash() + "-" + Digests.name(format.name(), TextDecoder.compression(file.path()), csvSettings)
                : hint.hash();
        boolean copied = text && encoding.isPresent();
        SourceFile source = source(
                file,
                copied ? GrowingFileCopies.folderFor(hint.version(), copies).resolve(content) : file.path(),
                hint);
        if (copied && !Files.exists(source.local())) {
            context.contents()
                    .opening(
                            List.of(file.path()),
                            () -> TextDecoder.transcode(
                                    file.path(),
                                    encoding.orElseThrow(),
                                    source,
                                    () -> context.contents().requireUnmoved(List.of(source))));
        }
        return new Hashed(file, source, format, content);
    }

    private TableDefinition.Format format(DirectoryWalker.Found file) {
        return definition.format().orElseGet(() -> FileExtensions.formatOf(file.location()));
    }

    private Optional<FileMetadata> facts(Hashed file) {
        return known.find(file.content())
                .filter(entry ->
                        entry.zone().map(context.model().zone().getId()::equals).orElse(true))
                .flatMap(entry -> layouts.find(entry.layout()).map(layout -> new FileMetadata(layout, entry.rows())));
    }

    /** Learns the facts of the files, and finds those at fault by halving. */
    private void inspect(List<Hashed> files, BiConsumer<DirectoryWalker.Found, GalenaException> failed) {
        try {
            learn(files);
        } catch (GalenaException fault) {
            if (!UnreadableFile.isAboutOneFile(fault)) {
                throw fault;
            }
            if (files.size() == 1) {
                failed.accept(files.get(0).found(), fault);
            } else {
                inspect(files.subList(0, files.size() / 2), failed);
                inspect(files.subList(files.size() / 2, files.size()), failed);
            }
        }
    }

    private void learn(List<Hashed> changed) {
        Map<String, Hashed> unseen = new LinkedHashMap<>();
        changed.stream()
                .filter(file -> facts(file).isEmpty())
                .forEach(file -> unseen.putIfAbsent(file.content(), file));
        FileBatches.group(unseen.values(), Hashed::format).forEach((format, files) -> {
            List<SourceFile> sources = files.stream().map(Hashed::source).toList();
            Map<SourceFile, FileMetadata> facts;
            try {
                facts = definition.isRemote()
                        ? RemoteFileInspector.inspect(context, format, sources, some -> inspect(format, some))
                        : inspect(format, sources);
            } catch (GalenaException fault) {
                context.contents().requireUnmoved(sources);
                throw fault;
            }
            context.contents().requireUnmoved(sources);
            Map<FileLayout, String> digests = new HashMap<>();
            Map<String, Known> learnt = new HashMap<>();
            for (Hashed file : files) {
                FileMetadata own = Objects.requireNonNull(facts.get(file.source()));
                String digest = digests.computeIfAbsent(own.layout(), layout -> Digests.name(layout.toString()));
                boolean decoded = own.layout().columns().stream()
                        .anyMatch(column -> column.decoding().isPresent());
                Optional<String> zone =
                        decoded ? Optional.of(context.model().zone().getId()) : Optional.empty();
                learnt.put(file.content(), new Known(digest, own.rows(), zone));
            }
            layouts.putAll(
                    digests.entrySet().stream().collect(Collectors.toMap(Map.Entry::getValue, Map.Entry::getKey)));
            known.putAll(learnt);
        });
    }

    private Map<SourceFile, FileMetadata> inspect(TableDefinition.Format format, List<SourceFile> sources) {
        return switch (format) {
            case PARQUET ->
                ParquetInspector.inspect(context.engine(), context.model().zone(), sources);
            case CSV -> CsvInspector.inspect(context.engine(), sources, definition, normalizedCsvCopies);
            case JSON -> JsonInspector.inspect(context.engine(), sources, definition.csv());
        };
    }

    private void forgetAllBut(List<DataFile> files) {
        Set<String> locations = files.stream().map(DataFile::location).collect(Collectors.toSet());
        Set<String> contents = files.stream().map(DataFile::content).collect(Collectors.toSet());
        boolean locationsGone = hints.retain(locations::contains);
        boolean contentsGone = known.retain(contents::contains);
        if (locationsGone || contentsGone) {
            Set<String> identities = files.stream().map(DataFile::identity).collect(Collectors.toSet());
            statistics.retain(key -> identities.contains(key.substring(0, Math.max(0, key.indexOf(':')))));
        }
        if (contentsGone) {
            Set<String> used = contents.stream()
                    .flatMap(content -> known.find(content).stream())
                    .map(Known::layout)
                    .collect(Collectors.toSet());
            layouts.retain(used::contains);
            CopyFolderCleaner.removeAllBut(copies, files);
        }
    }
}
