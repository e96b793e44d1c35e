package dev.galena.source.file;

import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.model.time.Timeline;
import dev.galena.source.CompositeRows;
import dev.galena.source.FileContribution;
import dev.galena.source.PeriodBuild;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.ReaderFingerprint;
import dev.galena.source.SourceFile;
import dev.galena.source.TableSplit;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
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

/** A table's files with corrections laid over them: per key, the latest fix replaces, adds or deletes a row. */
final class CorrectedRows extends CompositeRows {
    private final FileContext context;
    private final FileRows base;
    private final FileRows fixes;
    private final String location;
    private final List<TableSchema.Column> columns;
    private final List<Field> key;
    private final String order;
    private final String deleted;

    /** The fixes have all the base's columns, and those that the definition names. */
    CorrectedRows(FileContext context, FileRows base, FileRows fixes, TableDefinition.Corrections definition) {
        super(List.of(base, fixes));
        this.context = context;
        this.base = base;
        this.fixes = fixes;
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
        return fixes.isEmpty() ? base.version() : Digests.name(base.version(), fixesVersion());
    }

    private String fixesVersion() {
        return Digests.name(fixes.version(), keyNames(), order, deleted);
    }

    @Override
    public SqlWithFiles scan() {
        return fixes.isEmpty() ? base.scan() : SqlWithFiles.unionAll(List.of(join(base.scan(), "ANTI"), live()));
    }

    @Override
    public Selection select(TimeSpec time, PeriodSet periods, TableSplit tableSplit) {
        Selection own = base.select(time, periods, tableSplit);
        if (fixes.isEmpty()) {
            return own;
        }
        return new Selection(
                Stream.concat(own.files().stream(), fixes.files().stream()).toList(),
                () -> tableSplit.corrections()
                        ? SqlWithFiles.unionAll(
                                List.of(join(own.scan().get(), "ANTI"), base.within(live(), time, periods)))
                        : join(own.scan().get(), "ANTI"));
    }

    private String keyNames() {
        return Sql.list(key, field -> Sql.name(field.name()));
    }

    private SqlWithFiles join(SqlWithFiles rows, String kind) {
        return SqlWithFiles.compose(parts -> "SELECT * FROM (" + parts.add(rows) + ") AS base " + kind + " JOIN ("
                + parts.add(fixes.scan()) + ") AS fixes ON "
                + Sql.and(key.stream()
                        .map(field -> Sql.name("base", field.name()) + " IS NOT DISTINCT FROM "
                                + Sql.name("fixes", field.name()))
                        .toList()));
    }

    /** The latest fix of each key, unless it deletes. Ties go by the values, so that no file's name matters. */
    private SqlWithFiles live() {
        String names = Sql.list(columns, column -> Sql.name(column.name()));
        String values = Sql.list(byName(), field -> Sql.name(field.name()) + " DESC NULLS LAST");
        return fixes.scan()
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
        List<FileContribution> shares = new ArrayList<>(base.contributions(time));
        if (fixes.isEmpty()) {
            return shares;
        }
        String question = PeriodStatistics.cacheKey(time, new TableSchema(columns));
        List<PeriodStatistics.Group> live = aboutFixes("live-" + question, time, live(), byName());
        TimeSpec timeless = new TimeSpec(Expression.Literal.of(0), List.of(), Optional.empty());
        PeriodStatistics.Group keys = aboutFixes(
                        "keys",
                        timeless,
                        fixes.scan().map(scan -> "SELECT DISTINCT " + keyNames() + " FROM (" + scan + ")"),
                        key)
                .get(0);
        String keySet = Digests.name(
                keys.rows() + " " + keys.digest(),
                ReaderFingerprint.digest(key.stream()
                        .map(field -> new TableSchema(columns).require(field.name()))
                        .toList()));
        List<List<PeriodStatistics.Group>> hidden =
                base.countOnce("hidden-" + question, keySet, batch -> hidden(time, batch));
        long names = Digests.of(
                byName().stream().map(field -> Sql.fold(field.name())).toList());
        shares.add(new FileContribution(location, true, live).salted(names));
        long salt = Digests.of(List.of("hidden", Sql.fold(keyNames())));
        hiddenShares(hidden).forEach(fileContribution -> shares.add(fileContribution.salted(salt)));
        return shares;
    }

    /** Undated rows are sealed with their file, so those that are hidden keep its name. */
    private List<FileContribution> hiddenShares(List<List<PeriodStatistics.Group>> byFile) {
        List<FileContribution> shares = new ArrayList<>();
        List<PeriodStatistics.Group> dated = new ArrayList<>();
        for (int index = 0; index < byFile.size(); index++) {
            List<PeriodStatistics.Group> undated = new ArrayList<>();
            byFile.get(index).forEach(group -> (group.period() == Timeline.UNDATED ? undated : dated).add(group));
            if (!undated.isEmpty()) {
                shares.add(new FileContribution(base.dataFiles().get(index).location(), true, undated));
            }
        }
        shares.add(new FileContribution(location, true, dated));
        return shares;
    }

    @Override
    public Set<String> misread(PeriodBuild build) {
        Set<String> locations = new HashSet<>(base.misread(build));
        if (!fixes.isEmpty() && !fixes.misread(build).isEmpty()) {
            locations.add(location);
        }
        return locations;
    }

    /** Counts something over all the fixes, and keeps it with their first file until any of them changes. */
    private List<PeriodStatistics.Group> aboutFixes(
            String question, TimeSpec time, SqlWithFiles rows, List<Field> hashed) {
        String entry = fixes.dataFiles().get(0).identity() + ":" + question;
        String stamp = fixesVersion();
        Optional<PeriodStatistics> known = fixes.statistics()
                .find(entry, periodStatistics -> periodStatistics.stamp().equals(stamp));
        if (known.isPresent()) {
            return known.get().groups();
        }
        List<SourceFile> sources = fixes.files();
        List<PeriodStatistics.Group> groups;
        try {
            groups = PeriodStatistics.count(
                            context.engine(),
                            time,
                            rows.map(sql -> "SELECT *, 0 AS " + PeriodStatistics.FILE + " FROM (" + sql + ")"),
                            context.engine().rowHash().ofColumns(hashed))
                    .getOrDefault(0, List.of());
        } catch (GalenaException fault) {
            context.contents().requireUnmoved(sources);
            throw fixes.findCause(fault, sources).orElse(fault);
        }
        context.contents().requireUnmoved(sources);
        fixes.statistics().putAll(Map.of(entry, new PeriodStatistics(stamp, groups)));
        return groups;
    }

    /** Only the keys are hashed: the rest of a hidden row is in its file's own digest, and need not be read. */
    private Map<String, List<PeriodStatistics.Group>> hidden(TimeSpec time, List<DataFile> batch) {
        Map<String, List<PeriodStatistics.Group>> counted = new HashMap<>();
        PeriodCountTask.count(
                        context,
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
        context.contents().requireUnmoved(DataFile.sources(batch));
        context.contents().requireUnmoved(fixes.files());
        return counted;
    }
}
