package dev.galena.query.memory;

import dev.galena.catalog.CatalogJson;
import dev.galena.engine.Cancellation;
import dev.galena.engine.Cursor;
import dev.galena.engine.Engine;
import dev.galena.engine.ResultSpool;
import dev.galena.engine.Session;
import dev.galena.measure.DecodedSketch;
import dev.galena.measure.StoredColumn;
import dev.galena.snapshot.InlineTable;
import dev.galena.sql.Field;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets DuckDB run the rest of a statement over the groups: expressions, HAVING, windows, grouping sets and so on.
 *
 * @param sql the statement, which takes the groups as one JSON parameter
 */
record SqlFinisher(
        Engine engine, CuboidProjection projection, List<Integer> groupColumns, String sql, List<SqlType> types)
        implements ResultFinisher {
    private static final int MAX_GROUPS = 20_000;
    private static final int MAX_ROW_BYTES = 1024;

    /** A query for the groups in parameter 1, with the columns of a cuboid. */
    static String groupsSql(List<StoredColumn> keys, List<InMemoryState> states) {
        List<StoredColumn> columns = Stream.concat(
                        keys.stream(), states.stream().map(InMemoryState::column))
                .toList();
        Predicate<StoredColumn> isSketch = column -> column.type().equals(SqlType.BLOB);
        return "SELECT "
                + Sql.list(
                        columns,
                        column -> (isSketch.test(column) ? "from_base64(" + column.name() + ")" : column.name())
                                + " AS " + column.name())
                + " FROM ("
                + InlineTable.parse(
                        columns.stream()
                                .map(column -> new Field(
                                        column.name(), isSketch.test(column) ? SqlType.VARCHAR : column.type()))
                                .toList(),
                        "CAST($1 AS VARCHAR)")
                + ")";
    }

    @Override
    public Optional<List<List<@Nullable Object>>> rows(
            InMemoryAggregator aggregator, long maxRows, Cancellation cancellation) {
        if (aggregator.groupCount() > MAX_GROUPS) {
            return Optional.empty();
        }
        List<List<Optional<String>>> groups = new ArrayList<>();
        for (int group = 0; group < aggregator.groupCount(); group++) {
            groups.add(new ArrayList<>());
        }
        long characters = 0;
        for (int position = 0; position < groupColumns.size(); position++) {
            List<Optional<String>> texts =
                    projection.dictionaries().get(groupColumns.get(position)).values().texts;
            int[] codes = aggregator.codes(position);
            for (int group = 0; group < codes.length; group++) {
                groups.get(group).add(texts.get(codes[group]));
                characters += texts.get(codes[group]).orElse("").length();
            }
        }
        if (characters > ResultSpool.PAGE_BYTES) {
            return Optional.empty();
        }
        for (int index = 0; index < projection.states().size(); index++) {
            InMemoryState state = projection.states().get(index);
            for (int group = 0; group < groups.size(); group++) {
                cancellation.check();
                groups.get(group)
                        .add(
                                state.kind() == InMemoryState.Kind.SKETCH
                                        ? DecodedSketch.merge(
                                                state.sketch(),
                                                aggregator.sketches(index).get(group))
                                        : state.text(aggregator.totals(index)[group]));
            }
        }
        // DuckDB returns the whole result at once, outside its memory limit. So a result of more than one page is left
        // to run on the files.
        int pageRows = ResultSpool.rowsInPage(MAX_ROW_BYTES, types.size());
        String bounded =
                ResultSpool.withNumberedColumns(sql, types) + " WHERE CASE WHEN " + ResultSpool.widthSql(types) + " > "
                        + MAX_ROW_BYTES + " THEN error('Too wide to hold in memory.') ELSE true END LIMIT "
                        + Math.min(maxRows, pageRows + 1L);
        try (Session session = engine.session(cancellation);
                Cursor cursor = session.openPrepared(bounded, CatalogJson.write(groups))) {
            return Optional.of(cursor)
                    .filter(rows -> rows.types().equals(types))
                    .map(rows -> rows.fetch(pageRows + 1))
                    .filter(rows -> rows.size() <= pageRows);
        }
    }
}
