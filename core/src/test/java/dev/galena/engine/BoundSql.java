package dev.galena.engine;

import java.util.function.UnaryOperator;

/** Gives tests the text that DuckDB receives, with paths in place of the placeholders. */
public final class BoundSql {
    private BoundSql() {}

    public static String of(SqlWithFiles sql) {
        SqlWithFiles.Parts parts = new SqlWithFiles.Parts();
        return parts.bind(parts.add(sql), UnaryOperator.identity());
    }
}
