package dev.galena.engine;

import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Holds a result in a temporary table, which DuckDB spills to disk, and reads it a page at a time. DuckDB's own
 * streaming loses the message of a query that fails, and cannot be cancelled.
 */
public final class ResultSpool {
    private static final String TABLE = "galena answer";
    private static final int MAX_PAGE_ROWS = 10_000;
    public static final long PAGE_BYTES = 16 << 20;
    private static final int BYTES_PER_VALUE = 64;

    private final Session session;
    private final long rows;
    private final int pageRows;
    private long nextRow;

    public ResultSpool(Session session, String sql, List<SqlType> types, long maxRows) {
        this.session = session;
        try {
            rows = session.materialize(
                    TABLE, withNumberedColumns(sql, types) + (maxRows == Long.MAX_VALUE ? "" : " LIMIT " + maxRows));
        } catch (GalenaException fault) {
            throw fault.withoutExcerpt();
        }
        long widest = session.number("SELECT coalesce(max(" + widthSql(types) + "), 0) FROM " + Sql.name(TABLE));
        if (widest > PAGE_BYTES) {
            throw new GalenaException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A row of the answer has " + widest + " bytes; the limit is 16 MiB. Select shorter values.");
        }
        pageRows = Math.min(MAX_PAGE_ROWS, rowsInPage(widest, types.size()));
    }

    /** How many rows fit in one page, if each has up to {@code width} bytes of text. */
    public static int rowsInPage(long width, int columns) {
        return (int) Math.max(1, PAGE_BYTES / (width + (long) BYTES_PER_VALUE * columns));
    }

    /** Renames the columns of a query to c0, c1 and so on, as {@link #widthSql(List)} expects. */
    public static String withNumberedColumns(String sql, List<SqlType> types) {
        return "FROM (" + sql + "\n) AS answer("
                + Sql.list(IntStream.range(0, types.size()).boxed().toList(), index -> "c" + index) + ")";
    }

    /** SQL for the bytes of a row's values that have no fixed size. */
    public static String widthSql(List<SqlType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(index -> widthSql("c" + index, types.get(index)))
                .collect(Collectors.joining("", "0", ""));
    }

    private static String widthSql(String column, SqlType type) {
        boolean fixed = !type.isNested()
                && (type.isNumber() || type.isTimestamp() || type.equals(SqlType.DATE) || type.equals(SqlType.BOOLEAN));
        return fixed ? "" : " + coalesce(strlen(" + Sql.cast(column, SqlType.VARCHAR) + "), 0)";
    }

    public long rows() {
        return rows;
    }

    /** Returns the next page. A result without rows still has a first page. */
    public Cursor nextPage() {
        return session.open(nextPageQuery());
    }

    /** Passes all remaining rows to the consumer. */
    public void forEach(Session.RowConsumer consumer) {
        while (hasMorePages()) {
            session.forEach(nextPageQuery(), consumer);
        }
    }

    private String nextPageQuery() {
        nextRow += pageRows;
        return "FROM " + Sql.name(TABLE) + " WHERE rowid >= " + (nextRow - pageRows) + " AND rowid < " + nextRow;
    }

    public boolean hasMorePages() {
        return nextRow < rows;
    }
}
