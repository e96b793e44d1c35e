package dev.galena.source.file;

import dev.galena.model.TableSchema;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.BuildReadInfo;
import dev.galena.source.FileBatches;
import dev.galena.source.FileContribution;
import dev.galena.source.PeriodStatistics;
import dev.galena.source.SourceFile;
import dev.galena.sql.Digests;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Finds the files that an earlier revision of the readers read wrongly, where their digests cannot show it. It is used
 * only for periods that such a revision built. Thread-safe.
 */
final class ReaderRevisionCheck {
    /** The first revision that decodes or trims stored values, and does not trust Parquet's statistics to cover NaN. */
    private static final int VALUES_REVISION = 1;

    private static final String SUSPECT = Sql.name("=suspect");

    private final FileContext context;
    private final FileRows rows;
    private final Map<TimeSpec, Map<Integer, List<DataFile>>> filesByPeriod = new ConcurrentHashMap<>();

    ReaderRevisionCheck(FileContext context, FileRows rows) {
        this.context = context;
        this.rows = rows;
    }

    /** The locations of the period's misread files. */
    Set<String> find(BuildReadInfo build) {
        List<DataFile> files =
                filesByPeriod.computeIfAbsent(build.time(), this::index).getOrDefault(build.period(), List.of());
        Predicate<DataFile> byFolder = FileRows.isCountedByFolder(build.time());
        Set<String> locations = new TreeSet<>();
        for (DataFile file : files) {
            // The digest of scanned text covers each field as it was read, so it tells exactly which periods differ.
            if ((!file.layout().holdsText() || byFolder.test(file)) && isRevised(file.layout(), build)) {
                locations.add(file.location());
            }
        }
        if (build.revision() < VALUES_REVISION) {
            for (String column : build.columns()) {
                withMisreadValues(build, files, column).forEach(file -> locations.add(file.location()));
            }
        }
        return locations;
    }

    private boolean isRevised(FileLayout layout, BuildReadInfo build) {
        return layout.revision() > build.revision()
                || (build.revision() < VALUES_REVISION
                        && build.columns().stream()
                                .anyMatch(column -> rows.scanSql().trims(layout, column)));
    }

    private Map<Integer, List<DataFile>> index(TimeSpec time) {
        List<FileContribution> contributions = rows.contributions(time);
        Map<Integer, List<DataFile>> index = new HashMap<>();
        for (int position = 0; position < contributions.size(); position++) {
            DataFile file = rows.dataFiles().get(position);
            contributions.get(position).groups().stream()
                    .map(PeriodStatistics.Group::period)
                    .distinct()
                    .forEach(period -> index.computeIfAbsent(period, key -> new ArrayList<>())
                            .add(file));
        }
        return index;
    }

    /** The files that have a value in the period that needs decoding, or a NaN that their statistics leave out. */
    private List<DataFile> withMisreadValues(BuildReadInfo build, List<DataFile> files, String column) {
        List<DataFile> suspects = files.stream()
                .filter(file -> !file.hasFolder(column)
                        && suspectRows(file.layout(), column).isPresent())
                .toList();
        if (suspects.isEmpty()) {
            return List.of();
        }
        String cacheKey = "misread-"
                + Digests.name(column, PeriodStatistics.cacheKey(build.time(), new TableSchema(rows.columns())));
        List<List<PeriodStatistics.Group>> counts = new FileRows(context, rows.scanSql(), rows.statistics(), suspects)
                .countOnce(cacheKey, "", batch -> count(build.time(), batch, column));
        List<DataFile> found = new ArrayList<>();
        for (int position = 0; position < suspects.size(); position++) {
            if (counts.get(position).stream().anyMatch(group -> group.period() == build.period())) {
                found.add(suspects.get(position));
            }
        }
        return found;
    }

    /** The condition that selects the rows with such values in a column, if a file of this layout can have any. */
    private static Optional<String> suspectRows(FileLayout layout, String column) {
        OptionalInt found = layout.positionOf(column);
        if (layout.holdsText() || found.isEmpty()) {
            return Optional.empty();
        }
        int position = found.getAsInt();
        FileLayout.Column stored = layout.columns().get(position);
        if (stored.decoding().isPresent()) {
            return Optional.of("(" + layout.value(position) + ") IS DISTINCT FROM " + FileLayout.alias(position));
        }
        return stored.type().filter(SqlType::isFloating).map(type -> "isnan(" + FileLayout.alias(position) + ")");
    }

    private Map<String, List<PeriodStatistics.Group>> count(TimeSpec time, List<DataFile> batch, String column) {
        Function<FileLayout, String> item =
                layout -> suspectRows(layout, column).orElseThrow() + " AS " + SUSPECT;
        Map<String, List<PeriodStatistics.Group>> counted = new HashMap<>();
        PeriodCountTask.count(
                        context.source(),
                        time,
                        batch,
                        some -> rows.scanSql()
                                .selectNumbered(some, item)
                                .map(sql -> "SELECT * FROM (" + sql + ") WHERE " + SUSPECT),
                        "0")
                .forEach((position, groups) -> {
                    DataFile file = batch.get(position);
                    FileLayout.Column stored = file.layout()
                            .columns()
                            .get(file.layout().positionOf(column).orElseThrow());
                    if (stored.decoding().isPresent() || statisticsOmitNan(file, stored.name())) {
                        counted.put(file.identity(), groups);
                    }
                });
        context.contents().requireUnchanged(DataFile.sources(batch));
        return counted;
    }

    /**
     * Whether a row group has a NaN that its statistics hide. A group that counts its NaNs, or has no bounds, was read
     * correctly.
     */
    private boolean statisticsOmitNan(DataFile file, String column) {
        return FileBatches.query(
                        context.engine(),
                        SourceFile.sqlList(List.of(file.source())).map(path -> hasNanInBoundedGroup(path, column)),
                        row -> row.getBoolean(1))
                .get(0);
    }

    private static String hasNanInBoundedGroup(String path, String column) {
        String groups = "SELECT sum(row_group_num_rows) OVER (ORDER BY row_group_id) - row_group_num_rows AS first,"
                + " coalesce(stats_nan_count, 0) = 0 AND NOT (isnan(TRY_CAST(coalesce(stats_min_value, stats_min) AS DOUBLE))"
                + " OR isnan(TRY_CAST(coalesce(stats_max_value, stats_max) AS DOUBLE))) AS bounded"
                + " FROM parquet_metadata(" + path + ") WHERE row_group_num_rows > 0 AND path_in_schema = "
                + Sql.text(column);
        String nans = "SELECT file_row_number AS number FROM read_parquet(" + path
                + ", hive_partitioning = false, can_have_nan = true) WHERE isnan(" + Sql.name(column) + ")";
        return "SELECT count(*) > 0 FROM (" + nans + ") ASOF JOIN (" + groups + ") ON number >= first WHERE bounded";
    }
}
