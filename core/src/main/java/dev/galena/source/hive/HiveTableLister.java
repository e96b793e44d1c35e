package dev.galena.source.hive;

import dev.galena.cluster.ClusterAccess;
import dev.galena.cluster.Metastore;
import dev.galena.engine.Session;
import dev.galena.model.HiveTableName;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.source.MetadataCache;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.ReaderFingerprint;
import dev.galena.source.SourceFile;
import dev.galena.source.TableRows;
import dev.galena.source.file.CachedFileMetadata;
import dev.galena.source.file.DataFile;
import dev.galena.source.file.FileContext;
import dev.galena.source.file.FileLayout;
import dev.galena.source.file.FileMetadata;
import dev.galena.source.file.FileRows;
import dev.galena.source.file.FileScanSql;
import dev.galena.source.file.PartitionColumns;
import dev.galena.source.file.UnreadableFile;
import dev.galena.source.file.ValueNotation;
import dev.galena.source.parquet.NestedValues;
import dev.galena.source.parquet.RemoteFooterInspector;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteVersions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns each listing of a Hive table into rows. DuckDB reads Parquet files that have the metastore's types as they
 * are. Any other file is converted by Spark SQL when a statement needs it. Not thread-safe.
 */
final class HiveTableLister {
    /** The layout key of a file that Spark SQL converts. */
    private static final String CONVERTED = "";
    /** The layout key of a converted file that revision 0 of the readers misread. */
    private static final String CONVERTED_SINCE_1 = "1";

    private final FileContext context;
    private final ClusterAccess cluster;
    private final HiveTableName name;
    private final MetadataCache<CachedFileMetadata> cachedFiles;
    private final MetadataCache<FileLayout> layouts;
    private final MetadataCache<PeriodStatistics> statistics;
    private Optional<Metastore.Listing> latest = Optional.empty();
    private @Nullable TableRows rows;

    /** A listed file. Its metadata is cached under {@code content}, a digest of its version and of how it is read. */
    private record Entry(
            Metastore.Partition partition, RemoteFile.Convertible file, SourceFile source, String content) {
        List<String> folders() {
            return Stream.of(partition.name().split("/", -1))
                    .filter(PartitionColumns::isFolder)
                    .toList();
        }
    }

    HiveTableLister(FileContext context, String table, HiveTableName name) {
        this.context = context;
        this.name = name;
        cluster = context.remote().orElseThrow();
        String owner = Sql.name(Sql.fold(table)) + ".hive";
        cachedFiles = new MetadataCache<>(context.metadataStore(), "files", owner, CachedFileMetadata.class);
        layouts = new MetadataCache<>(context.metadataStore(), "layouts", owner, FileLayout.class);
        statistics = new MetadataCache<>(context.metadataStore(), "tallies", owner, PeriodStatistics.class);
    }

    /** The same object as last time if nothing has changed. */
    TableRows list() {
        Metastore.Listing listing = cluster.metastore().list(name);
        if (rows == null || !latest.equals(Optional.of(listing))) {
            rows = rowsOf(listing);
            latest = Optional.of(listing);
        }
        return rows;
    }

    private TableRows rowsOf(Metastore.Listing listing) {
        List<TableSchema.Column> stored =
                listing.columns().stream().map(column -> column(column, false)).toList();
        FileLayout converted = new FileLayout(
                TableDefinition.Format.PARQUET,
                "",
                stored.stream()
                        .map(column ->
                                new FileLayout.Column(column.name(), Optional.of(column.type()), ValueNotation.PLAIN))
                        .toList());
        String digest = ReaderFingerprint.digest(stored);
        Set<String> padded = listing.partitionColumns().stream()
                .filter(column -> column.padded().contains(true))
                .map(column -> Sql.fold(column.name()))
                .collect(Collectors.toSet());
        List<Entry> entries = listing.partitions().stream()
                .flatMap(partition -> partition.files().stream().map(file -> entry(partition, file, digest, padded)))
                .toList();
        Map<SourceFile, GalenaException> faults =
                inspect(entries.stream().filter(entry -> !isCached(entry)).toList(), stored, listing.columns());
        Map<String, FileLayout> unpadded = new HashMap<>();
        Function<String, FileLayout> layoutOf = layout -> unpadded.computeIfAbsent(
                layout,
                key -> unpad(
                        isConverted(key)
                                ? converted.withRevision(key.equals(CONVERTED) ? 0 : 1)
                                : layouts.find(key).orElseThrow(),
                        listing.columns()));
        List<DataFile> files = entries.stream()
                .map(entry -> Optional.ofNullable(faults.get(entry.source()))
                        .map(fault -> UnreadableFile.inFolders(entry.source(), entry.folders(), fault))
                        .orElseGet(() -> dataFile(entry, layoutOf)))
                .toList();
        if (cachedFiles.retain(entries.stream().map(Entry::content).collect(Collectors.toSet())::contains)) {
            Set<String> identities = files.stream().map(DataFile::identity).collect(Collectors.toSet());
            statistics.retain(key -> identities.contains(key.replaceFirst(":.*", "")));
        }
        List<TableSchema.Column> columns = Stream.concat(
                        stored.stream(), listing.partitionColumns().stream().map(column -> column(column, true)))
                .toList();
        return new FileRows(context, new FileScanSql(columns, TableDefinition.Csv.DEFAULT, false), statistics, files);
    }

    private TableSchema.Column column(Metastore.Column column, boolean partition) {
        SqlType type = context.engine().type(column.type());
        return new TableSchema.Column(
                column.name(),
                type,
                type.name() + " zone=" + context.model().zone().getId(),
                Optional.empty(),
                partition);
    }

    private Entry entry(Metastore.Partition partition, RemoteFile.Listed file, String columns, Set<String> paddedKeys) {
        String location = name + "/" + (partition.name().isEmpty() ? "" : partition.name() + "/")
                + file.uri().substring(file.uri().lastIndexOf('/') + 1);
        Map<String, Optional<String>> values = new TreeMap<>();
        partition
                .values()
                .forEach((key, value) -> values.put(
                        Sql.fold(key),
                        Optional.of(value)
                                .filter(text -> !text.equals(Metastore.NULL_PARTITION))
                                .map(text ->
                                        paddedKeys.contains(Sql.fold(key)) ? text.replaceFirst(" +$", "") : text)));
        String hash = RemoteVersions.hash(file.uri(), file.version() + partition.reading());
        String reading = Digests.name(columns, partition.reading());
        SourceFile source = new SourceFile(
                location, cluster.cache().path(file), RemoteVersions.of(file), hash, file.bytes(), values);
        return new Entry(
                partition,
                new RemoteFile.Convertible(file, name, partition.values(), reading),
                source,
                hash + "-" + reading);
    }

    private boolean isCached(Entry entry) {
        return cachedFiles
                .find(entry.content())
                .filter(cached -> isConverted(cached.layout())
                        || layouts.find(cached.layout()).isPresent())
                .isPresent();
    }

    private static boolean isConverted(String layout) {
        return layout.equals(CONVERTED) || layout.equals(CONVERTED_SINCE_1);
    }

    /**
     * Inspects files and caches their metadata. Returns the errors of the Parquet files whose footers cannot be read.
     */
    private Map<SourceFile, GalenaException> inspect(
            List<Entry> unseen, List<TableSchema.Column> columns, List<Metastore.Column> declared) {
        Map<SourceFile, GalenaException> faults = new HashMap<>();
        Map<SourceFile, Entry> parquet = new LinkedHashMap<>();
        unseen.stream()
                .filter(entry -> entry.partition().parquet())
                .forEach(entry -> parquet.put(entry.source(), entry));
        Map<String, CachedFileMetadata> inspected = new HashMap<>();
        RemoteFooterInspector.inspect(
                        context,
                        List.copyOf(parquet.keySet()),
                        file -> Objects.requireNonNull(parquet.get(file)).file().original(),
                        (file, fault) -> {
                            if (!UnreadableFile.isAboutOneFile(fault) || faults.size() == UnreadableFile.MOST) {
                                throw fault;
                            }
                            faults.put(file, fault);
                        })
                .forEach((file, metadata) -> {
                    String layout = storeLayout(metadata.layout(), columns, declared);
                    inspected.put(
                            Objects.requireNonNull(parquet.get(file)).content(),
                            new CachedFileMetadata(layout, metadata.rows()));
                });
        List<Entry> others =
                unseen.stream().filter(entry -> !entry.partition().parquet()).toList();
        if (!others.isEmpty()) {
            List<RemoteFile.Convertible> files =
                    others.stream().map(Entry::file).toList();
            Iterator<Long> counts = cluster.metastore().countRows(files).iterator();
            others.forEach(entry -> inspected.put(entry.content(), new CachedFileMetadata(CONVERTED, counts.next())));
        }
        cachedFiles.putAll(inspected);
        return faults;
    }

    /** Caches a Parquet file's layout, unless the file must be converted. Returns the layout key. */
    private String storeLayout(FileLayout layout, List<TableSchema.Column> columns, List<Metastore.Column> declared) {
        if (!columns.stream().allMatch(column -> isReadableInPlace(layout, column))) {
            return layout.revision() == 0 ? CONVERTED : CONVERTED_SINCE_1;
        }
        // Only Spark SQL can evaluate a default.
        if (declared.stream()
                .anyMatch(column ->
                        column.defaulted() && layout.positionOf(column.name()).isEmpty())) {
            return CONVERTED_SINCE_1;
        }
        String digest = Digests.name(layout.toString());
        layouts.putAll(Map.of(digest, layout));
        return digest;
    }

    /**
     * Trims the padding of {@code char(n)} columns. Spark SQL and Hive ignore it in comparisons, but DuckDB would not.
     */
    private FileLayout unpad(FileLayout layout, List<Metastore.Column> declared) {
        List<FileLayout.Column> columns = new ArrayList<>(layout.columns());
        for (Metastore.Column column : declared) {
            OptionalInt position = layout.positionOf(column.name());
            if (position.isEmpty() || !column.padded().contains(true)) {
                continue;
            }
            FileLayout.Column own = columns.get(position.getAsInt());
            Iterator<Boolean> padded = column.padded().iterator();
            try (Session session = context.engine().session()) {
                Optional<String> decoding = own.type()
                        .map(type -> NestedValues.map(
                                session,
                                layout.value(position.getAsInt()),
                                type,
                                (value, part) -> part.equals(SqlType.VARCHAR) && padded.next()
                                        ? "rtrim(" + value + ", ' ')"
                                        : value));
                columns.set(
                        position.getAsInt(), new FileLayout.Column(own.name(), own.type(), own.notation(), decoding));
            }
        }
        return new FileLayout(layout.format(), layout.options(), List.copyOf(columns)).withRevision(layout.revision());
    }

    /** Whether DuckDB reads the same values from a column of a file as Spark SQL would. */
    private static boolean isReadableInPlace(FileLayout layout, TableSchema.Column column) {
        return layout.positionOf(column.name()).stream()
                .mapToObj(layout.columns()::get)
                .allMatch(own -> own.notation() == ValueNotation.UTC_CLOCK
                        ? column.type().equals(SqlType.TIMESTAMPTZ)
                        : own.type()
                                .map(type -> type.equals(column.type())
                                        || (type.isInteger() && column.type().equals(SqlType.BIGINT)))
                                .orElse(true));
    }

    private DataFile dataFile(Entry entry, Function<String, FileLayout> layoutOf) {
        CachedFileMetadata cached = cachedFiles.find(entry.content()).orElseThrow();
        return DataFile.of(
                isConverted(cached.layout()) ? entry.source().at(cluster.cache().path(entry.file())) : entry.source(),
                entry.folders(),
                entry.content(),
                new FileMetadata(layoutOf.apply(cached.layout()), cached.rows()));
    }
}
