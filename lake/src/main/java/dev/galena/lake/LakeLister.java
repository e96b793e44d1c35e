package dev.galena.lake;

import dev.galena.lake.index.Indexer;
import dev.galena.lake.log.TableField;
import dev.galena.lake.log.TableLog;
import dev.galena.lake.log.TableStorage;
import dev.galena.lake.log.TableVersion;
import dev.galena.lake.scan.FooterReader;
import dev.galena.lake.scan.TableScan;
import dev.galena.lake.scan.VectorFiles;
import dev.galena.model.TableSchema;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.Connector;
import dev.galena.source.ListedTable;
import dev.galena.source.MetadataCache;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceErrors;
import dev.galena.source.TableRows;
import dev.galena.sql.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** Lists one table, and holds what its versions share. A table that has not changed costs a look at its log's end. */
final class LakeLister implements Connector.Lister {
    private final String name;
    private final String table;
    private final TableStorage storage;
    private final TableLog log;
    private final FooterReader footers;
    private final VectorFiles vectorFiles;
    private final MetadataCache<TableVersion> versions;
    private final MetadataCache<Emptiness> emptiness;
    private final Map<String, Indexer> indexers = new ConcurrentHashMap<>();
    private Optional<LakeRows> latest = Optional.empty();

    /** Whether a version has no rows. It is cached, since every status of a cube asks that of its joined tables. */
    record Emptiness(String filesId, boolean empty) {}

    /** The name is the table's in the model, and {@code table} says where it lies. */
    LakeLister(String name, String table, TableStorage storage, TableLog log) {
        this.name = Sql.name(Sql.fold(name));
        this.table = table;
        this.storage = storage;
        this.log = log;
        footers = new FooterReader(storage);
        vectorFiles = new VectorFiles(storage.context().temporaryFolder());
        versions =
                new MetadataCache<>(storage.context().metadataStore(), "lake versions", this.name, TableVersion.class);
        emptiness =
                new MetadataCache<>(storage.context().metadataStore(), "lake emptiness", this.name, Emptiness.class);
    }

    @Override
    public TableRows list(List<ListedTable> members) {
        TableVersion version = log.latest(latest.map(LakeRows::tableVersion).or(() -> versions.find(table)));
        if (!latest.map(LakeRows::tableVersion).equals(Optional.of(version))) {
            requireDistinctNames(version.columns());
            versions.putAll(Map.of(table, version));
            latest = Optional.of(
                    new LakeRows(this, version, new TableScan(storage, footers, vectorFiles, version.columns())));
        }
        return latest.orElseThrow();
    }

    private void requireDistinctNames(List<TableField> fields) {
        Set<String> names = new HashSet<>();
        for (TableField field : fields) {
            if (!names.add(Sql.fold(field.name()))) {
                throw SourceErrors.unreadable(
                        table,
                        "it has two columns named \"" + field.name()
                                + "\" but for their case, which SQL ignores. Rename one.");
            }
            requireDistinctNames(field.children());
        }
    }

    TableStorage storage() {
        return storage;
    }

    TableLog log() {
        return log;
    }

    Indexer indexer(TimeSpec time, TableSchema schema) {
        return indexers.computeIfAbsent(
                PeriodStatistics.cacheKey(time, schema), key -> new Indexer(storage.context(), name + ":" + key, time));
    }

    boolean isEmpty(TableVersion version, BooleanSupplier find) {
        return emptiness
                .find(table, known -> known.filesId().equals(version.filesId()))
                .map(Emptiness::empty)
                .orElseGet(() -> {
                    boolean empty = find.getAsBoolean();
                    emptiness.putAll(Map.of(table, new Emptiness(version.filesId(), empty)));
                    return empty;
                });
    }
}
