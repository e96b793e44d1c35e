package dev.galena.query.plan;

import dev.galena.catalog.StoredFile;
import dev.galena.engine.Engine;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.GlobalDictionary;
import dev.galena.measure.StoredColumn;
import dev.galena.measure.StoredParquet;
import dev.galena.model.time.PeriodSet;
import dev.galena.query.rewrite.CuboidRows;
import dev.galena.query.rewrite.RequiredColumns;
import dev.galena.query.rewrite.TimeConditionEvaluator;
import dev.galena.segment.AggregationSql;
import dev.galena.snapshot.CubeStatus;
import dev.galena.snapshot.JoinedRowSource;
import dev.galena.snapshot.Workspace;
import dev.galena.sql.Dialect;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL of a block's legs. Each yields the columns of the {@link RequiredColumns}. */
public final class BlockScanSql {
    private static final String SOURCE_ROWS = "galena_rows";

    private final Workspace workspace;
    private final CubeStatus status;
    private final RequiredColumns requiredColumns;
    private final Dialect dialect;

    public BlockScanSql(Workspace workspace, CubeStatus status, RequiredColumns requiredColumns) {
        this.workspace = workspace;
        this.status = status;
        this.requiredColumns = requiredColumns;
        dialect = workspace.engine().dialect();
    }

    SqlWithFiles union(List<CuboidScan> legs, Optional<JoinedRowSource> source) {
        // Files that are read alike share one scan.
        Map<List<Object>, List<CuboidScan>> alike = legs.stream()
                .collect(Collectors.groupingBy(
                        cuboidScan -> List.of(
                                cuboidScan.columns(), cuboidScan.periods().isPresent(), cuboidScan.partial()),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<SqlWithFiles> selects = new ArrayList<>(alike.values().stream()
                .flatMap(group -> scans(group).stream())
                .map(this::cuboids)
                .toList());
        // Numbers that meet no stored bitmap need no stored dictionary, which may be damaged.
        source.ifPresent(rows -> selects.add(legs.isEmpty() ? source(rows, Map.of()) : source(rows)));
        return selects.isEmpty()
                ? SqlWithFiles.of(Engine.noRows(requiredColumns.columns().stream()
                        .map(column -> new Field(column.name(), column.type()))
                        .toList()))
                : SqlWithFiles.unionAll(selects);
    }

    /** Legs also share a filter on periods, unless one keeps a period of which another's file holds replaced rows. */
    private static List<List<CuboidScan>> scans(List<CuboidScan> alike) {
        record Scan(List<CuboidScan> legs, Set<Integer> kept, Set<Integer> skipped) {}
        if (alike.get(0).periods().isEmpty()) {
            return List.of(alike);
        }
        List<Scan> scans = new ArrayList<>();
        for (CuboidScan cuboidScan : alike) {
            List<Integer> kept = cuboidScan.periods().orElseThrow().periods();
            List<Integer> skipped =
                    cuboidScan.held().minus(cuboidScan.periods().orElseThrow()).periods();
            Scan scan = scans.stream()
                    .filter(other ->
                            Collections.disjoint(other.kept(), skipped) && Collections.disjoint(other.skipped(), kept))
                    .findFirst()
                    .orElseGet(() -> new Scan(new ArrayList<>(), new HashSet<>(), new HashSet<>()));
            if (scan.legs().isEmpty()) {
                scans.add(scan);
            }
            scan.legs().add(cuboidScan);
            scan.kept().addAll(kept);
            scan.skipped().addAll(skipped);
        }
        return scans.stream().map(Scan::legs).toList();
    }

    /** One scan of the files of some legs. */
    public SqlWithFiles cuboids(List<CuboidScan> alike) {
        CuboidScan first = alike.get(0);
        List<Path> files =
                paths(alike.stream().map(scan -> scan.cuboid().file()).toList());
        SqlWithFiles select = StoredParquet.read(files)
                .map(from -> "SELECT "
                        + Sql.list(
                                first.columns().entrySet(),
                                column -> Sql.cast(
                                                column.getValue().name(),
                                                column.getKey().type()) + " AS "
                                        + column.getKey().name())
                        + " FROM "
                        + from
                        + (first.periods().isEmpty()
                                ? ""
                                : " WHERE "
                                        + PeriodSet.unionOf(alike.stream()
                                                        .flatMap(cuboidScan -> cuboidScan.periods().stream()))
                                                .sqlContains(StoredColumn.PERIOD.name())));
        return first.partial()
                ? select.map(rows -> "SELECT " + Sql.list(requiredColumns.columns(), StoredColumn::name) + " FROM ("
                        + rows + ") AS " + CuboidRows.ALIAS + " WHERE " + keyConditions())
                : select;
    }

    private String keyConditions() {
        return Sql.and(requiredColumns.timeConditions().stream()
                .flatMap(condition -> TimeConditionEvaluator.overKeys(
                        condition,
                        status.cube().time(),
                        key -> CuboidRows.column(status.layout().timeKey(key).column()))
                        .stream())
                .map(dialect::print)
                .toList());
    }

    /** Aggregates source rows into the same states. Values that no dictionary has yet are numbered for this query alone. */
    public SqlWithFiles source(JoinedRowSource source) {
        return source(source, status.state().settings().dictionaries());
    }

    private SqlWithFiles source(JoinedRowSource source, Map<String, List<StoredFile>> dictionaries) {
        AggregationSql aggregation =
                new AggregationSql(dialect, status.cube().time(), requiredColumns.keys(), requiredColumns.measures());
        String conditions =
                Sql.and(Stream.concat(requiredColumns.timeConditions().stream(), requiredColumns.filters().stream())
                        .map(dialect::print)
                        .toList());
        return SqlWithFiles.compose(parts -> {
            List<String> steps = new ArrayList<>(List.of(SOURCE_ROWS + " AS ("
                    + aggregation.project(parts.add(source.from()) + " WHERE " + conditions) + ")"));
            for (GlobalDictionary dictionary : aggregation.dictionaries()) {
                List<StoredFile> files = dictionaries.getOrDefault(dictionary.id(), List.of());
                steps.add(AggregationSql.numbersTable(dictionary) + " AS ("
                        + parts.add(aggregation.number(
                                dictionary,
                                SOURCE_ROWS,
                                paths(files),
                                files.stream().mapToLong(StoredFile::rows).sum()))
                        + ")");
            }
            return "WITH " + String.join(", ", steps) + " "
                    + aggregation.group(SOURCE_ROWS, requiredColumns.byPeriod());
        });
    }

    private List<Path> paths(List<StoredFile> files) {
        return workspace.checksumVerifier().paths(status.cube().name(), files);
    }
}
