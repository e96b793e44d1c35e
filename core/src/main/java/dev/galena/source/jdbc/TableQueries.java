package dev.galena.source.jdbc;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.galena.model.LocatedText;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableDefinition.DatabaseTable;
import dev.galena.source.SourceContext;
import dev.galena.source.SourceErrors;
import dev.galena.sql.Digests;
import dev.galena.sql.GalenaException;
import dev.galena.sql.NameSuggestions;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that copy one table, run in the reader's transaction. */
final class TableQueries {
    /** The types that can be parsed and stored exactly. */
    private static final Pattern DECLARABLE = Pattern.compile(
            "BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE"
                    + "|DECIMAL\\([\\d,]+\\)|VARCHAR|UUID|DATE|TIME|TIMESTAMP( WITH TIME ZONE)?|(INTEGER|BIGINT|DOUBLE|VARCHAR)\\[]");

    /** MySQL refuses to compare with a zero date. */
    private static final Pattern WATERMARK = Pattern.compile("(?!0000-)[0-9][0-9 :.+-]*");

    private final DatabaseReader database;
    private final DatabaseTable table;
    private final List<DatabaseColumn> columns;
    private final Partitioning partitioning;
    private final List<DatabaseColumn> key;
    private final Optional<DatabaseColumn> updatedAt;
    private final Optional<DatabaseDialect.ChecksumSql> checksumSql;

    /** The zone in which times without one are read, if a column is declared so. */
    private final Optional<String> parsingZone;

    private long fetchedRows;

    /** The number of some rows, and the wrapping sum of their hashes. */
    record Checksum(long rows, long sum) {
        Checksum plus(Checksum other) {
            return new Checksum(rows + other.rows, sum + other.sum);
        }
    }

    /** Takes a fetched row. The array is used again for the next. */
    @FunctionalInterface
    interface RowSink {
        void accept(String partition, long hash, @Nullable String[] values);
    }

    private TableQueries(
            SourceContext context,
            DatabaseReader database,
            List<TableDefinition> aliases,
            Optional<String> earlierPartitioning) {
        this.database = database;
        table = JdbcConnector.origin(aliases.get(0));
        checksumSql = database.dialect().checksums();
        List<DatabaseColumn> stored = database.dialect().columns(database, database.quote(table.table()));
        requireUsableNames(stored);
        partitioning = new PartitioningPlanner(context.model(), context.engine().dialect(), stored)
                .plan(aliases, earlierPartitioning);
        columns = new ArrayList<>(stored);
        table.columns().forEach((name, written) -> {
            DatabaseColumn column = find(stored, new LocatedText(name, written.position()));
            SqlType type =
                    written.position().locateErrors(() -> context.engine().type(written.value()));
            if (!DECLARABLE.matcher(type.name()).matches()) {
                throw written.position().error("A copy cannot store " + type + " exactly. Declare another type.");
            }
            columns.set(stored.indexOf(column), column.declaredAs(type));
        });
        parsingZone = Optional.of(context.model().zone().getId())
                .filter(zone -> columns.stream()
                        .anyMatch(column -> column.has(SqlType.TIMESTAMPTZ) && !stored.contains(column)));
        key = table.changeColumns().stream()
                .flatMap(change -> change.key().stream())
                .map(name -> find(columns, name))
                .toList();
        updatedAt = table.changeColumns().map(change -> {
            DatabaseColumn column = find(stored, change.updatedAt());
            if (!column.isTemporal()
                    && !column.type().map(SqlType::isExactNumber).orElse(true)) {
                throw change.updatedAt()
                        .position()
                        .error("\"updated_at\" must name a time or an exact number, but \"" + column.name() + "\" is "
                                + column.sourceType() + ".");
            }
            return column;
        });
    }

    /** Describes a table. {@code aliases} are the model's tables that name it. */
    static TableQueries of(
            SourceContext context,
            DatabaseReader database,
            List<TableDefinition> aliases,
            Optional<String> earlierPartitioning) {
        database.startReading(JdbcConnector.origin(aliases.get(0)).table());
        return new TableQueries(context, database, aliases, earlierPartitioning);
    }

    private void requireUsableNames(List<DatabaseColumn> stored) {
        if (stored.isEmpty()) {
            throw unreadable("it has no columns.");
        }
        Set<String> names = new HashSet<>();
        for (DatabaseColumn column : stored) {
            if (!names.add(Sql.fold(column.name()))) {
                throw unreadable("two of its columns are named \"" + column.name()
                        + "\", but for case. Copy a view that renames one.");
            }
        }
    }

    private DatabaseColumn find(List<DatabaseColumn> among, LocatedText name) {
        return among.stream()
                .filter(column -> Sql.sameName(column.name(), name.value()))
                .findFirst()
                .orElseThrow(() -> name.position()
                        .error(table.table().value() + " has no column \"" + name.value() + "\"."
                                + NameSuggestions.didYouMean(
                                        name.value(),
                                        among.stream().map(DatabaseColumn::name).toList())));
    }

    GalenaException unreadable(String problem) {
        return SourceErrors.unreadable(
                table.table().value() + " from " + table.connection().name(),
                table.connection().redact(problem));
    }

    List<DatabaseColumn> columns() {
        return columns;
    }

    /** The columns that identify a row, if the model names them. */
    List<DatabaseColumn> key() {
        return key;
    }

    /** Whether single rows can be fetched, for which the files store each row's hash. */
    boolean storesHashes() {
        return hasChecksums() && !key.isEmpty();
    }

    boolean hasChecksums() {
        return checksumSql.isPresent();
    }

    long fetchedRows() {
        return fetchedRows;
    }

    /** A digest of all that decides a row's hash, and what a file stores for that row. */
    String definition() {
        return Digests.name(Stream.concat(
                        Stream.concat(Stream.of(storesHashes() ? "rows and hashes" : "rows"), parsingZone.stream()),
                        columns.stream()
                                .flatMap(column -> Stream.of(
                                        column.name(),
                                        column.sourceType(),
                                        column.type().map(SqlType::name).orElse(""),
                                        column.selected())))
                .toList());
    }

    String partitioning() {
        return partitioning.definition();
    }

    /** Each partition's checksum, as the database computes it. */
    Map<String, Checksum> checksums() {
        Map<String, Checksum> checksums = new TreeMap<>();
        database.forEach(
                select(keySql() + ", count(*), sum(" + hashSql() + ")") + " GROUP BY 1",
                row -> checksums.merge(
                        checked(row.getString(1)),
                        new Checksum(row.getLong(2), new BigDecimal(row.getString(3)).longValue()),
                        Checksum::plus));
        return checksums;
    }

    /** The greatest {@code updated_at}, if there is one that can be written into SQL. */
    Optional<String> watermark() {
        List<String> found = new ArrayList<>();
        updatedAt
                .filter(column -> hasChecksums())
                .ifPresent(column -> database.forEach(
                        select("CONCAT(max(" + database.quote(column.name()) + "))"),
                        row -> found.add(String.valueOf(row.getString(1)))));
        // It names its column, since it means nothing for another.
        return found.stream().filter(WATERMARK.asMatchPredicate()).findFirst().map(value -> watermarkPrefix() + value);
    }

    private String watermarkPrefix() {
        return updatedAt.orElseThrow().name() + " > ";
    }

    String inPartitions(Collection<String> keys) {
        return keySql() + " IN (" + Sql.list(keys, Sql::text) + ")";
    }

    /** The condition for rows that were updated after an earlier read. Absent if the watermark is another column's. */
    Optional<String> updatedAfter(String watermark) {
        return Optional.of(watermark)
                .filter(text -> text.startsWith(watermarkPrefix()))
                .map(text -> text.substring(watermarkPrefix().length()))
                .filter(WATERMARK.asMatchPredicate())
                .map(value -> database.quote(updatedAt.orElseThrow().name()) + " > " + Sql.text(value));
    }

    String hasHash(Collection<Long> hashes) {
        return hashSql() + " IN (" + Sql.list(hashes, String::valueOf) + ")";
    }

    /** Fetches only the hashes of some partitions' rows. */
    void fetchHashes(Collection<String> keys, ObjLongConsumer<String> sink) {
        database.forEach(
                select(keySql() + ", " + hashSql()) + " WHERE " + inPartitions(keys),
                row -> sink.accept(checked(row.getString(1)), row.getLong(2)));
    }

    /** Fetches the rows that meet all the conditions. */
    void fetch(List<String> conditions, RowSink sink) {
        int count = columns.size();
        String items = Sql.list(columns, DatabaseColumn::selected)
                + (hasChecksums() ? ", " + keySql() + ", " + hashSql() : "");
        @Nullable String[] values = new String[count];
        int keyColumn = partitioning instanceof Partitioning.ByColumn by
                ? columns.stream()
                        .map(DatabaseColumn::name)
                        .toList()
                        .indexOf(by.column().name())
                : 0;
        database.stream(select(items) + (conditions.isEmpty() ? "" : " WHERE " + Sql.and(conditions)), row -> {
            long characters = read(row, values);
            fetchedRows++;
            if (hasChecksums()) {
                sink.accept(checked(row.getString(count + 1)), row.getLong(count + 2), values);
            } else {
                sink.accept(keyOf(values[keyColumn]), hashOf(values), values);
            }
            return characters;
        });
    }

    private long read(ResultSet row, @Nullable String[] values) throws SQLException {
        long characters = 0;
        for (int index = 0; index < values.length; index++) {
            String value = columns.get(index).reader().read(row, index + 1);
            values[index] = value;
            characters += value == null ? 0 : value.length();
        }
        return characters;
    }

    private String keyOf(@Nullable String value) {
        if (!(partitioning instanceof Partitioning.ByColumn by)) {
            return Partitioning.ALL;
        }
        String found = value == null ? "" : by.keyOf(value);
        return Partitioning.KEY.matcher(found).matches() ? found : "";
    }

    private static long hashOf(@Nullable String[] values) {
        var stream = Hashing.xxh3_64().hashStream();
        for (String value : values) {
            if (value != null) {
                stream.putString(value);
            }
            stream.putBoolean(value == null);
        }
        return stream.getAsLong();
    }

    private String checked(String partition) {
        if (!Partitioning.KEY.matcher(partition).matches()) {
            throw unreadable("the database prints a time as \"" + partition + "\", which is not the ISO form.");
        }
        return partition;
    }

    private String select(String items) {
        return "SELECT " + items + " FROM " + database.quote(table.table());
    }

    private String keySql() {
        return partitioning instanceof Partitioning.ByColumn by
                ? "COALESCE(" + checksumSql.orElseThrow().partitionKey(by) + ", '')"
                : "CONCAT('" + Partitioning.ALL + "')";
    }

    private String hashSql() {
        return checksumSql.orElseThrow().rowHash(columns);
    }
}
