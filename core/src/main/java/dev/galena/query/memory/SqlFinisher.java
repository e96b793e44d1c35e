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
 * @param sql takes the groups as one JSON text
 */
record SqlFinisher(Engine engine, CuboidProjection projection, List<Integer> grouped, String sql, List<SqlType> types)
        implements ResultFinisher {
    private static final int MOST_GROUPS = 20_000;
    private static final int WIDEST_ROW = 1024;

    /** A query for the groups in parameter 1, with the columns of a cuboid. */
    static String groups(List<StoredColumn> keys, List<InMemoryState> states) {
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
            InMemoryAggregator scan, long maxRows, Cancellation cancellation) {
        if (scan.groupCount() > MOST_GROUPS) {
            return Optional.empty();
        }
        List<List<Optional<String>>> groups = new ArrayList<>();
        for (int group = 0; group < scan.groupCount(); group++) {
            groups.add(new ArrayList<>());
        }
        long characters = 0;
        for (int position = 0; position < grouped.size(); position++) {
            List<Optional<String>> texts =
                    projection.axes().get(grouped.get(position)).values().texts;
            int[] codes = scan.codes(position);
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
                                                scan.sketches(index).get(group))
                                        : state.text(scan.totals(index)[group]));
            }
        }
        // DuckDB hands over a whole result, outside its limit on memory. So one of more than a page is left to the
        // files.
        int mostRows = ResultSpool.rowsInPage(WIDEST_ROW, types.size());
        String bounded = ResultSpool.numbered(sql, types) + " WHERE CASE WHEN " + ResultSpool.width(types) + " > "
                + WIDEST_ROW + " THEN error('Too wide to hold in memory.') ELSE true END LIMIT "
                + Math.min(maxRows, mostRows + 1L);
        try (Session session = engine.session(cancellation);
                Cursor cursor = session.openPrepared(bounded, CatalogJson.write(groups))) {
            return Optional.of(cursor)
                    .filter(rows -> rows.types().equals(types))
                    .map(rows -> rows.fetch(mostRows + 1))
                    .filter(rows -> rows.size() <= mostRows);
        }
    }
}
