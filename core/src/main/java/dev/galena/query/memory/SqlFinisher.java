package dev.galena.query.memory;

import dev.galena.engine.Cancellation;
import dev.galena.engine.Cursor;
import dev.galena.engine.Engine;
import dev.galena.engine.ResultSpool;
import dev.galena.engine.Session;
import dev.galena.measure.SketchReferences;
import dev.galena.measure.SketchUnion;
import dev.galena.measure.StoredColumn;
import dev.galena.query.plan.RewrittenStatement;
import dev.galena.snapshot.InlineTable;
import dev.galena.snapshot.SourceReadRetry;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Query;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets DuckDB run the rest of a statement over its blocks' groups: subqueries, joins, windows, grouping sets and so on. */
final class SqlFinisher implements ResultFinisher {
    /** DuckDB reads more groups than this faster from the files. */
    private static final int MAX_GROUPS = 50_000;

    private static final int MAX_ROW_BYTES = 1024;

    private final Engine engine;
    private final RewrittenStatement statement;
    private final List<SqlType> types;
    private final String sql;

    /** @param rest the statement, in which each block reads its {@link #groupsSql} */
    SqlFinisher(Engine engine, RewrittenStatement statement, Query rest) {
        this.engine = engine;
        this.statement = statement;
        types = statement.columns().stream().map(Field::type).toList();
        // DuckDB returns the whole result at once, outside its memory limit. So a result of more than one page is left
        // to run on the files.
        String width = ResultSpool.widthSql(types);
        sql = ResultSpool.withNumberedColumns(statement.analyzed().print(rest), types)
                + (width.equals("0")
                        ? ""
                        : " WHERE CASE WHEN " + width + " > " + MAX_ROW_BYTES
                                + " THEN error('Too wide.') ELSE true END");
    }

    /** A query for a block's groups, with the columns of a cuboid. */
    static String groupsSql(int index, InMemoryBlock block) {
        return InlineTable.parameter(
                Stream.concat(
                                block.keys().stream().map(InMemoryBlock.ColumnExpression::column),
                                block.states().stream())
                        .map(column -> new Field(column.name(), column.type()))
                        .toList(),
                index + 1);
    }

    @Override
    public Optional<List<List<@Nullable Object>>> rows(
            List<Groups> blocks, long maxRows, boolean repeated, Cancellation cancellation) {
        if (blocks.stream().anyMatch(groups -> groups.count() > MAX_GROUPS)) {
            return Optional.empty();
        }
        int pageRows = ResultSpool.rowsInPage(MAX_ROW_BYTES, types.size());
        boolean readsTables = !statement.views().isEmpty();
        try (SketchReferences sketches = new SketchReferences();
                Session session =
                        readsTables ? engine.session(cancellation) : engine.singleThreadedSession(cancellation)) {
            session.defineViews(statement.views());
            try (Cursor cursor = session.open(
                    sql + " LIMIT " + Math.min(maxRows, pageRows + 1L),
                    blocks.stream().map(groups -> json(groups, sketches)).toList(),
                    repeated && !readsTables)) {
                SourceReadRetry.requireUnchanged(statement.files());
                return Optional.of(cursor)
                        .filter(rows -> rows.types().equals(types))
                        .map(rows -> rows.fetch(pageRows + 1))
                        .filter(rows -> rows.size() <= pageRows);
            }
        }
    }

    private static String json(Groups groups, SketchReferences sketches) {
        List<IntFunction<@Nullable String>> columns = new ArrayList<>();
        for (int key = 0; key < groups.keys().size(); key++) {
            int[] codes = groups.codes(key);
            ColumnDictionary dictionary = groups.keys().get(key).dictionary();
            if (Arrays.stream(codes)
                            .mapToLong(code ->
                                    Objects.toString(dictionary.text(code)).length())
                            .sum()
                    > ResultSpool.PAGE_BYTES) {
                throw new GalenaException(ErrorCode.LIMIT_EXCEEDED, "The groups have too much text.");
            }
            columns.add(group -> dictionary.text(codes[group]));
        }
        for (int state = 0; state < groups.states().size(); state++) {
            StoredColumn column = groups.states().get(state);
            ColumnEncoding encoding = ColumnEncoding.of(column);
            List<SketchUnion> unions = groups.unions(state);
            long[] totals = groups.totals(state);
            int index = state;
            int scale = column.type().scale();
            columns.add(group -> {
                if (encoding == ColumnEncoding.SKETCH) {
                    return unions.get(group).parts() == 0 ? null : sketches.add(unions.get(group));
                }
                if (totals[group] == ColumnEncoding.NULL) {
                    return null;
                }
                return encoding == ColumnEncoding.DOUBLE
                        ? Double.toString(ColumnEncoding.decode(totals[group]))
                        : groups.exact(index, group, scale).toPlainString();
            });
        }
        return InlineTable.json(groups.count(), columns);
    }
}
