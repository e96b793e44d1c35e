package dev.galena.source.file;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.model.time.Timeline;
import dev.galena.source.BuildReadInfo;
import dev.galena.source.CompositeRows;
import dev.galena.source.FileContribution;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.ReaderFingerprint;
import dev.galena.source.SourceFile;
import dev.galena.source.TableSplit;
import dev.galena.sql.Digests;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table's rows with its corrections applied. For each key, the latest correction replaces, adds or deletes a row. The
 * base rows that have a corrected key are called hidden.
 */
final class CorrectedRows extends CompositeRows {
    private final FileContext context;
    private final FileRows base;
    private final FileRows corrections;
    private final String location;
    private final List<TableSchema.Column> columns;
    private final List<Field> key;
    private final String order;
    private final String deleted;

    /** The corrections have all the base's columns, and those that the definition names. */
    CorrectedRows(FileContext context, FileRows base, FileRows corrections, TableDefinition.Corrections definition) {
        super(List.of(base, corrections));
        this.context = context;
        this.base = base;
        this.corrections = corrections;
        location = definition.files().path().value();
        columns = base.columns().stream()
                .map(column ->
                        new TableSchema.Column(column.name(), column.type(), column.reading(), Optional.empty(), false))
                .toList();
        key = definition.key().stream()
                .map(name -> new TableSchema(columns).require(name.value()))
                .map(column -> new Field(column.name(), column.type()))
                .toList();
        order = Sql.name(definition.orderBy().value());
        deleted = definition
                .deleted()
                .map(name -> "coalesce(" + Sql.cast(Sql.name(name.value()), SqlType.BOOLEAN) + ", false)")
                .orElse("CAST(false AS BOOLEAN)");
    }

    @Override
    public List<TableSchema.Column> columns() {
        return columns;
    }

    @Override
    public String version() {
        return corrections.isEmpty() ? base.version() : Digests.name(base.version(), correctionsVersion());
    }

    private String correctionsVersion() {
        return Digests.name(corrections.version(), keyNames(), order, deleted);
    }

    @Override
    public SqlWithFiles scan() {
        return corrections.isEmpty() ? base.scan() : SqlWithFiles.unionAll(List.of(join(base.scan(), "ANTI"), live()));
    }

    @Override
    public Selection select(TimeSpec time, PeriodSet periods, TableSplit split) {
        Selection own = base.select(time, periods, split);
        if (corrections.isEmpty()) {
            return own;
        }
        return new Selection(
                Stream.concat(own.files().stream(), corrections.files().stream())
                        .toList(),
                () -> split.corrections()
                        ? SqlWithFiles.unionAll(
                                List.of(join(own.scan().get(), "ANTI"), base.within(live(), time, periods)))
                        : join(own.scan().get(), "ANTI"));
    }

    private String keyNames() {
        return Sql.list(key, field -> Sql.name(field.name()));
    }

    private SqlWithFiles join(SqlWithFiles rows, String kind) {
        return SqlWithFiles.compose(parts -> "SELECT * FROM (" + parts.add(rows) + ") AS base " + kind + " JOIN ("
                + parts.add(corrections.scan()) + ") AS fixes ON "
                + Sql.and(key.stream()
                        .map(field -> Sql.name("base", field.name()) + " IS NOT DISTINCT FROM "
                                + Sql.name("fixes", field.name()))
                        .toList()));
    }

    /**
     * The latest correction of each key, unless it deletes. Ties are broken by the values, so that file names do not
     * matter.
     */
    private SqlWithFiles live() {
        String names = Sql.list(columns, column -> Sql.name(column.name()));
        String values = Sql.list(byName(), field -> Sql.name(field.name()) + " DESC NULLS LAST");
        return corrections
                .scan()
                .map(scan -> "SELECT " + names + " FROM (" + scan + ") QUALIFY row_number() OVER (PARTITION BY "
                        + keyNames() + " ORDER BY " + order + " DESC NULLS LAST, " + deleted + " DESC, " + values
                        + ") = 1 AND NOT " + deleted);
    }

    private List<Field> byName() {
        return new TableSchema(columns)
                .fields().stream()
                        .sorted(Comparator.comparing(field -> Sql.fold(field.name())))
                        .toList();
    }

    @Override
    public List<FileContribution> contributions(TimeSpec time) {
        List<FileContribution> contributions = new ArrayList<>(base.contributions(time));
        if (corrections.isEmpty()) {
            return contributions;
        }
        String cacheKey = PeriodStatistics.cacheKey(time, new TableSchema(columns));
        List<PeriodStatistics.Group> live = countCorrections("live-" + cacheKey, time, live(), byName());

        PeriodStatistics.Group keys = countCorrections(
                        "keys",
                        PeriodStatistics.ONE_PERIOD,
                        corrections.scan().map(scan -> "SELECT DISTINCT " + keyNames() + " FROM (" + scan + ")"),
                        key)
                .get(0);
        String keySet = Digests.name(
                keys.rows() + " " + keys.digest(),
                ReaderFingerprint.digest(key.stream()
                        .map(field -> new TableSchema(columns).require(field.name()))
                        .toList()));
        List<List<PeriodStatistics.Group>> hidden =
                base.countOnce("hidden-" + cacheKey, keySet, batch -> countHidden(time, batch));
        long names = Digests.of(
                byName().stream().map(field -> Sql.fold(field.name())).toList());
        contributions.add(new FileContribution(location, true, live).salted(names));
        long salt = Digests.of(List.of("hidden", Sql.fold(keyNames())));
        hiddenContributions(hidden).forEach(contribution -> contributions.add(contribution.salted(salt)));
        return contributions;
    }

    /** Undated rows are sealed with their file, so the hidden ones keep that file's location. */
    private List<FileContribution> hiddenContributions(List<List<PeriodStatistics.Group>> byFile) {
        List<FileContribution> contributions = new ArrayList<>();
        List<PeriodStatistics.Group> dated = new ArrayList<>();
        for (int index = 0; index < byFile.size(); index++) {
            List<PeriodStatistics.Group> undated = new ArrayList<>();
            byFile.get(index).forEach(group -> (group.period() == Timeline.UNDATED ? undated : dated).add(group));
            if (!undated.isEmpty()) {
                contributions.add(
                        new FileContribution(base.dataFiles().get(index).location(), true, undated));
            }
        }
        contributions.add(new FileContribution(location, true, dated));
        return contributions;
    }

    @Override
    public Set<String> misread(BuildReadInfo build) {
        Set<String> locations = new HashSet<>(base.misread(build));
        if (!corrections.isEmpty() && !corrections.misread(build).isEmpty()) {
            locations.add(location);
        }
        return locations;
    }

    /**
     * Counts the rows of a query over all corrections. The result is cached under their first file until any of them
     * changes.
     */
    private List<PeriodStatistics.Group> countCorrections(
            String cacheKey, TimeSpec time, SqlWithFiles rows, List<Field> hashed) {
        String entry = corrections.dataFiles().get(0).identity() + ":" + cacheKey;
        String stamp = correctionsVersion();
        Optional<PeriodStatistics> known =
                corrections.statistics().find(entry, cached -> cached.stamp().equals(stamp));
        if (known.isPresent()) {
            return known.get().groups();
        }
        List<SourceFile> sources = corrections.files();
        List<PeriodStatistics.Group> groups;
        try {
            groups = PeriodStatistics.countAll(
                    context.engine(), time, rows, context.engine().rowHash().ofColumns(hashed));
        } catch (GalenaException fault) {
            context.contents().requireUnchanged(sources);
            throw corrections.findCause(fault, sources).orElse(fault);
        }
        context.contents().requireUnchanged(sources);
        corrections.statistics().putAll(Map.of(entry, new PeriodStatistics(stamp, groups)));
        return groups;
    }

    /**
     * Counts hidden rows as negative. Only their keys are hashed, since their file's own digest covers the other
     * columns.
     */
    private Map<String, List<PeriodStatistics.Group>> countHidden(TimeSpec time, List<DataFile> batch) {
        Map<String, List<PeriodStatistics.Group>> counted = new HashMap<>();
        PeriodCountTask.count(
                        context.source(),
                        time,
                        batch,
                        some -> join(
                                base.scanSql()
                                        .selectNumbered(some, context.engine().rowHash()),
                                "SEMI"),
                        context.engine().rowHash().ofColumns(key))
                .forEach((index, groups) -> counted.put(
                        batch.get(index).identity(),
                        groups.stream()
                                .map(group -> group.with(-group.rows(), group.digest()))
                                .toList()));
        context.contents().requireUnchanged(DataFile.sources(batch));
        context.contents().requireUnchanged(corrections.files());
        return counted;
    }
}
